//! The formats that a line can have. Each is one file here, and one row of the table.

mod comment;
mod distinfo;
mod hashdeep;
mod sfv;
mod tagged;
mod untagged;

use super::item::Problem;
use super::line::{Context, Line, strip_boms};

/// Takes a line less its leading blanks. It gives `None` if the line is not of its format.
type Format = fn(&[u8], &Context) -> Option<Result<Line, Problem>>;

/// The first that knows a line reads it.
const FORMATS: [Format; 6] =
    [sfv::parse, comment::parse, hashdeep::parse, distinfo::parse, tagged::parse, untagged::parse];

pub fn parse(line: &[u8], context: &Context) -> Result<Line, Problem> {
    let line = strip_boms(line).trim_ascii_start();
    FORMATS.iter().find_map(|format| format(line, context)).unwrap_or(Err(Problem::Form))
}
