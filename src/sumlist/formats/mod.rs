//! The formats that a line can have. Each is one file here, and one row of the table.

mod comment;
mod tagged;
mod untagged;

use super::item::Problem;
use super::line::{Line, strip_boms};

/// Takes a line less its leading blanks. It gives `None` if the line is not of its format.
type Format = fn(&[u8]) -> Option<Result<Line, Problem>>;

/// The first that knows a line reads it.
const FORMATS: [Format; 3] = [comment::parse, tagged::parse, untagged::parse];

pub fn parse(line: &[u8]) -> Result<Line, Problem> {
    let line = strip_boms(line).trim_ascii_start();
    FORMATS.iter().find_map(|format| format(line)).unwrap_or(Err(Problem::Form))
}
