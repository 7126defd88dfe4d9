//! hashdeep's `size,md5,sha256,filename`, under a header that names the columns.

use crate::sumlist::item::Problem;
use crate::sumlist::line::{Columns, Context, Line, decode_digest, decode_name};
use crate::sumlist::tag::{self, LONGEST_TAG, Tag};

pub fn parse(line: &[u8], context: &Context) -> Option<Result<Line, Problem>> {
    if let Some(header) = line.strip_prefix(b"%%%% ").map(<[u8]>::trim_ascii_end) {
        return if header == b"HASHDEEP-1.0" {
            Some(Ok(Line::Aside))
        } else {
            columns(header).map(Line::Columns).map(Ok)
        };
    }
    let Columns { count, strongest, tag } = context.columns.as_ref()?;
    // The name comes last, and may hold commas.
    let fields: Vec<_> = line.splitn(count + 2, |&byte| byte == b',').collect();
    let [size, digests @ .., name] = &fields[..] else { return None };
    if size.is_empty() || !size.iter().all(u8::is_ascii_digit) || digests.len() != *count {
        return None;
    }
    Some(
        decode_digest(digests[*strongest])
            .and_then(|digest| Ok(Line::tagged(tag.clone(), digest, decode_name(name, false)?))),
    )
}

fn columns(header: &[u8]) -> Option<Columns> {
    let names = str::from_utf8(header).ok()?.strip_prefix("size,")?.strip_suffix(",filename")?.split(',');
    let tag = |name: &str| tag::parse(name).ok().filter(|_| name.len() <= LONGEST_TAG);
    let strength = |(_, tag): &(usize, Tag)| match tag {
        Tag::Ours { algorithm, .. } => Some(algorithm.strength()),
        Tag::Foreign(_) => None,
    };
    let tags = names.map(tag).collect::<Option<Vec<_>>>()?;
    let count = tags.len();
    tags.into_iter().enumerate().max_by_key(strength).map(|(strongest, tag)| Columns {
        count,
        strongest,
        tag,
    })
}
