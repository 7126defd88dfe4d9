//! What the name of a list says of its algorithm.

use std::path::Path;

use crate::function::Algorithm;

/// The algorithm of a list with a name such as `SHA256SUMS.asc`, `b2sums.txt` or `app.tgz.sha512`.
pub fn algorithm_of_list(path: &Path) -> Option<Algorithm> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    let name = name.strip_suffix(".txt").or(name.strip_suffix(".asc")).unwrap_or(&name);
    let last = name.rsplit('.').next()?;
    let stem = last.strip_suffix("sums").or(last.strip_suffix("sum"));
    match stem.or(name.contains('.').then_some(last))? {
        "b3" => Some(Algorithm::Blake3),
        "b2" => Some(Algorithm::Blake2b),
        stem => Algorithm::with_guests().find(|algorithm| algorithm.name() == stem),
    }
}

/// What follows the dot in the name of a list for one file.
pub fn sidecar_extension(algorithm: Algorithm) -> &'static str {
    if algorithm == Algorithm::Blake3 { "b3" } else { algorithm.name() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_name_or_an_ending_says_anything() {
        let names = [
            ("d/SHA256SUMS.asc", Some("sha256")),
            ("sha1sum.TXT", Some("sha1")),
            ("b2sums.txt", Some("blake2b")),
            ("B3SUMS", Some("blake3")),
            ("app.tgz.SHA512", Some("sha512")),
            ("hello.md5sums", Some("md5")),
            ("x.blake2s", Some("blake2s")),
            ("sha256", None),
            ("md5.txt", None),
            ("my-sha256sums", None),
            ("SHA256SUMS.sig", None),
            ("SHA256SUMS.txt.asc", None),
            ("checksums.txt", None),
        ];
        for (name, expected) in names {
            assert_eq!(algorithm_of_list(name.as_ref()).map(Algorithm::name), expected, "{name}");
        }
    }
}
