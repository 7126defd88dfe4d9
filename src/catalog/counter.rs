//! The counter that a second download gets: `app (1).zip` from a browser, or `app.zip.1` from `wget`.

/// The name without its counter, and the counter, which is 0 if it has none. `tool-2.1` has none.
pub fn split(name: &[u8]) -> (Vec<u8>, u32) {
    let has_letter_before = |(stem, _): &(Vec<u8>, u32)| stem.last().is_some_and(u8::is_ascii_alphabetic);
    in_brackets(name).or_else(|| after_dot(name).filter(has_letter_before)).unwrap_or((name.into(), 0))
}

/// The same for a list or a signature, whose name may end in a digit, as `app.zip.sha256` does.
pub fn split_evidence(name: &[u8]) -> (Vec<u8>, u32) {
    in_brackets(name).or_else(|| after_dot(name)).unwrap_or((name.into(), 0))
}

/// Browsers put it at the end, or before any of the dots.
fn in_brackets(name: &[u8]) -> Option<(Vec<u8>, u32)> {
    let (open, close) = (memchr::memrchr(b'(', name)?, memchr::memrchr(b')', name)?);
    let (before, after) = (&name[..open], &name[close + 1..]);
    let counter =
        number(name.get(open + 1..close)?).filter(|_| matches!(after, [] | [b'.', ..]) && open > 0)?;
    Some(([before.strip_suffix(b" ").unwrap_or(before), after].concat(), counter))
}

fn after_dot(name: &[u8]) -> Option<(Vec<u8>, u32)> {
    let dot = memchr::memrchr(b'.', name).filter(|&dot| dot > 0)?;
    Some((name[..dot].into(), number(&name[dot + 1..])?))
}

/// A year is no counter, and nor is the `001` of an archive's first part.
fn number(digits: &[u8]) -> Option<u32> {
    matches!(digits, [b'1'..=b'9'] | [b'1'..=b'9', b'0'..=b'9'])
        .then(|| str::from_utf8(digits).ok()?.parse().ok())?
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_a_second_download_gets_is_a_counter() {
        for (name, plain, counter) in [
            ("app (1).zip", "app.zip", 1),
            ("app(12).tar.gz", "app.tar.gz", 12),
            ("app.tar (2).gz", "app.tar.gz", 2),
            ("app (x64) (1)", "app (x64)", 1),
            ("app.zip.1", "app.zip", 1),
        ] {
            assert_eq!(super::split(name.as_bytes()), (plain.into(), counter));
        }
        for name in ["tool-2.1", "app.7z.001", "film (1999).mkv", "app (1) beta", "(1).zip", ")(", ".1", ""] {
            assert_eq!(super::split(name.as_bytes()), (name.into(), 0));
        }
    }
}
