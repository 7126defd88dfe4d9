//! Names and values as GNU's tools quote them.

use std::sync::LazyLock;

static UTF8_LOCALE: LazyLock<bool> = LazyLock::new(|| {
    let locale =
        ["LC_ALL", "LC_CTYPE", "LANG"].iter().filter_map(std::env::var_os).find(|locale| !locale.is_empty());
    locale
        .is_some_and(|locale| locale.to_string_lossy().to_ascii_lowercase().replace('-', "").contains("utf8"))
});

enum Piece {
    Printable(char),
    Escape(String),
}

fn pieces(text: &[u8], utf8: bool) -> Vec<Piece> {
    let escape = |&byte: &u8| match byte {
        7..=13 => Piece::Escape(format!("\\{}", char::from(b"abtnvfr"[usize::from(byte) - 7]))),
        _ => Piece::Escape(format!("\\{byte:03o}")),
    };
    let mut pieces = Vec::new();
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control()
                || matches!(character, '\u{2028}' | '\u{2029}')
                || !(utf8 || character.is_ascii())
            {
                pieces.extend(character.to_string().as_bytes().iter().map(escape));
            } else {
                pieces.push(Piece::Printable(character));
            }
        }
        pieces.extend(chunk.invalid().iter().map(escape));
    }
    pieces
}

/// An option's value, in the locale's quotation marks.
pub fn value(text: &str) -> String {
    let shown = |piece| match piece {
        Piece::Printable('\\') => r"\\".into(),
        Piece::Printable('\'') if !*UTF8_LOCALE => r"\'".into(),
        Piece::Printable(character) => character.to_string(),
        Piece::Escape(escape) => escape,
    };
    let text: String = pieces(text.as_bytes(), *UTF8_LOCALE).into_iter().map(shown).collect();
    if *UTF8_LOCALE { format!("‘{text}’") } else { format!("'{text}'") }
}

/// A name as a shell would need it, and in quotes also if it holds a colon.
pub fn file_name(name: &[u8]) -> String {
    for_shell(name, *UTF8_LOCALE)
}

pub fn for_shell(name: &[u8], utf8: bool) -> String {
    let pieces = pieces(name, utf8);
    let all = |allowed: fn(usize, char) -> bool| {
        pieces
            .iter()
            .enumerate()
            .all(|(index, piece)| matches!(piece, Piece::Printable(character) if allowed(index, *character)))
    };
    let needs_nothing =
        |index, c: char| !" !\"$&'()*:;<=>?[\\^`|".contains(c) && (index > 0 || !"#~".contains(c));
    let safe_in_double_quotes =
        |index, c: char| !"!\"$&()*;<=>?[\\^`|{}".contains(c) && (index == 0 || !"#~".contains(c));
    if all(needs_nothing) && !matches!(name, b"" | b"{" | b"}") {
        return String::from_utf8_lossy(name).into();
    }
    if name.contains(&b'\'') && all(safe_in_double_quotes) {
        return format!("\"{}\"", String::from_utf8_lossy(name));
    }
    let (mut quoted, mut in_escapes) = (String::from("'"), false);
    for piece in &pieces {
        match piece {
            Piece::Escape(escape) => quoted.extend([if in_escapes { "" } else { "'$'" }, escape]),
            Piece::Printable('\'') => quoted.push_str(r"'\''"),
            Piece::Printable(character) => {
                quoted.extend(if in_escapes { "''" } else { "" }.chars().chain([*character]))
            }
        }
        in_escapes = matches!(piece, Piece::Escape(_));
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::for_shell;

    #[test]
    fn names_are_quoted_as_gnu_9_11_does() {
        let names: [(&[u8], &str); 10] = [
            (b"a#~{", "a#~{"),
            ("é".as_bytes(), "é"),
            (b"", "''"),
            (b"#a", "'#a'"),
            (b"a:b", "'a:b'"),
            (b"it's here", "\"it's here\""),
            (b"it's $", r"'it'\''s $'"),
            (b"a\n\x1bb", r"'a'$'\n\033''b'"),
            (b"\xff", r"''$'\377'"),
            (b"it's\n", r"'it'\''s'$'\n'"),
        ];
        for (name, quoted) in names {
            assert_eq!(for_shell(name, true), quoted);
        }
        assert_eq!(for_shell("é2".as_bytes(), false), r"''$'\303\251''2'");
    }
}
