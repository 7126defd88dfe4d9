//! `--verify` on downloads as projects publish them, and as browsers save them.

use serde_json::{Value, json};

use crate::sandbox::{A, Sandbox, WRONG};
use crate::signify::Key;

const MAKER: Key = Key(1);
const STRANGER: Key = Key(2);

/// The download `d/NAME`, and the maker's key.
fn downloaded(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(format!("d/{name}"), "abc").write("k.pub", MAKER.public());
    sandbox
}

fn verify(sandbox: &Sandbox, file: &str, flags: &str) -> crate::sandbox::Run {
    crate::sandbox::Run::of(
        sandbox.command(format!("b3sum --verify {flags}").trim_end()).arg(format!("d/{file}")),
    )
}

const SIGNED: &str = "--signed-by k.pub";

#[test]
fn a_signature_of_the_download_is_evidence_like_any_other() {
    let sandbox = downloaded("app");
    sandbox.write("d/app.sig", MAKER.sign("abc"));
    verify(&sandbox, "app", "").exits(1).says("d/app.sig is a signature");
    verify(&sandbox, "app", SIGNED).exits(0).prints("d/app: OK\n").says("under whatever name");
    // Neither another's signature nor an unsigned list has a say.
    sandbox.write("d/app.asc", STRANGER.sign("abd")).write("d/B3SUMS", format!("{WRONG}  app\n"));
    verify(&sandbox, "app", SIGNED).exits(0);
    sandbox.write("d/B3SUMS.sig", MAKER.sign(format!("{WRONG}  app\n")));
    verify(&sandbox, "app", SIGNED).exits(1).prints("d/app: FAILED\n");
    sandbox.write("d/B3SUMS", MAKER.embed(&format!("{A}  app\n")));
    verify(&sandbox, "app", SIGNED).exits(0).does_not_say("whatever");
    sandbox.write("d/app.sign", MAKER.sign("abd"));
    verify(&sandbox, "app", SIGNED).exits(1).prints("d/app: FAILED\n").says("signature d/app.sign");
    sandbox.write("d/app.sign", "<html>");
    verify(&sandbox, "app", SIGNED).exits(1).prints("").says("d/app.sign");
}

#[test]
fn a_good_download_is_not_said_to_have_changed_for_another_files_signature() {
    let sandbox = downloaded("app");
    sandbox.write("d/app.zip.sig", MAKER.sign("another")).write("SHA256SUMS.sig", MAKER.sign("a list"));
    for flags in [SIGNED, &format!("{SIGNED} --signature SHA256SUMS.sig")] {
        verify(&sandbox, "app", flags).exits(1).prints("").does_not_say("changed");
    }
    sandbox.write("d/app.1234ABCD.sig", MAKER.sign("abc")).write("far", MAKER.sign("abc"));
    verify(&sandbox, "app", SIGNED).exits(0).says("app.1234ABCD.sig");
    sandbox.flip("d/app", 0);
    verify(&sandbox, "app", SIGNED).exits(1).prints("");
    verify(&sandbox, "app", &format!("{SIGNED} --signature far")).exits(1).prints("d/app: FAILED\n");
}

#[test]
fn other_text_is_read_only_where_the_usual_names_give_nothing() {
    let sandbox = downloaded("app.zip");
    let utf16: Vec<_> =
        format!("\u{feff}{A}  app.zip\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("d/manifest", utf16).write("d/app.zip.pem", "QUJD".repeat(99).replace("JDQ", "J/Q"));
    verify(&sandbox, "app.zip", "").exits(0).says("d/manifest");
    sandbox.write("d/notes", format!("See app.zip.\n{WRONG}  app.zip\n"));
    verify(&sandbox, "app.zip", "").exits(1).prints("d/app.zip: FAILED\n");
    sandbox.write("d/app.zip.b3", A);
    verify(&sandbox, "app.zip", "").exits(0).does_not_say("manifest");
}

#[test]
fn a_name_is_found_anywhere_in_a_long_list() {
    let sandbox = downloaded("app.zip");
    sandbox.write("d/app.zip.b3", A);
    for filler in (64 << 10) - 80..(64 << 10) - 64 {
        sandbox.write("d/B3SUMS", format!("#{}\n{WRONG}  app.zip\n", "x".repeat(filler)));
        verify(&sandbox, "app.zip", "").exits(1).prints("d/app.zip: FAILED\n");
    }
}

#[test]
fn a_second_download_goes_with_the_list_of_its_own_counter() {
    for (second, list, second_list) in [
        ("app (1).zip", "app.zip.b3", "app.zip (1).b3"),
        ("app(1).zip", "B3SUMS", "B3SUMS(1)"),
        ("app.zip.1", "app.zip.b3", "app.zip.b3.1"),
    ] {
        for name in ["  app.zip", ""].into_iter().filter(|name| !name.is_empty() || list != "B3SUMS") {
            let sandbox = downloaded("app.zip");
            sandbox.write(format!("d/{list}"), format!("{A}{name}\n")).write(format!("d/{second}"), "abc");
            verify(&sandbox, second, "").exits(0);
            sandbox.write(format!("d/{second}"), "xyz");
            verify(&sandbox, second, "").exits(1);
            sandbox.write(format!("d/{second_list}"), format!("{}{name}\n", blake3::hash(b"xyz")));
            verify(&sandbox, second, "d/app.zip").exits(0);
        }
    }
}

#[test]
fn any_other_name_must_be_given() {
    let sandbox = downloaded("pkg");
    sandbox.write("d/list.txt", format!("{A}  x64/My Tool~1\n{WRONG}  arm/other\n"));
    verify(&sandbox, "pkg", "").exits(1).prints("").says("--as='x64/My Tool~1'");
    verify(&sandbox, "pkg", "--as x64/My.Tool.1").exits(0);
    verify(&sandbox, "pkg", "--as arm/My.Tool.1").exits(1).prints("");
    verify(&sandbox, "pkg", "--as other").exits(1).prints("d/pkg: FAILED\n");
    verify(&sandbox, "pkg", "--as other d/pkg").exits(2);
    verify(sandbox.write("d/My.Tool.1", "abc"), "My.Tool.1", "").exits(0);
}

#[test]
fn a_signed_list_gives_away_an_old_release_under_a_new_name() {
    let sandbox = downloaded("app-2");
    sandbox.write("d/app-2.sig", MAKER.sign("abc")).write("d/B3SUMS", format!("{A}  app-1\n"));
    verify(&sandbox, "app-2", SIGNED).exits(0);
    sandbox.write("d/B3SUMS.sig", MAKER.sign(format!("{A}  app-1\n")));
    verify(&sandbox, "app-2", SIGNED).exits(1).prints("").says("--as=app-1");
    verify(&sandbox, "app-2", &format!("{SIGNED} --as app-1")).exits(0);
}

#[test]
fn a_script_learns_the_evidence_and_the_signer() {
    let sandbox = downloaded("app");
    sandbox.write("d/B3SUMS", MAKER.embed(&format!("{A}  dist/app\n"))).write("d/app.sig", MAKER.sign("abc"));
    let signer = json!({"kind": "signify", "id": "0101010101010101"});
    let record: Value =
        serde_json::from_slice(&verify(&sandbox, "app", &format!("{SIGNED} --json")).exits(0).stdout)
            .unwrap();
    let expected = json!([
        {"source": "d/B3SUMS", "entry": "dist/app", "algorithm": "blake3", "signer": signer, "agrees": true},
        {"source": "d/app.sig", "signer": signer, "agrees": true},
    ]);
    assert_eq!((&record["status"], &record["evidence"]), (&json!("ok"), &expected));
    let run = sandbox.run(&format!("b3sum -c d/B3SUMS --only d/app {SIGNED} --json")).exits(0);
    assert_eq!(serde_json::from_slice::<Value>(&run.stdout).unwrap()["signer"], signer);
}

#[test]
fn a_pasted_key_is_never_taken_for_a_files_name() {
    let (sandbox, maker) = (downloaded("app"), MAKER.public());
    let pasted = maker.lines().last().unwrap();
    sandbox.write(pasted, STRANGER.public()).write("d/app.sig", STRANGER.sign("abc"));
    verify(&sandbox, "app", &format!("--signed-by {pasted}")).exits(1).says("another key");
    verify(sandbox.write("d/app.sig", MAKER.sign("abc")), "app", &format!("--signed-by {pasted}")).exits(0);
}

#[test]
fn what_cannot_be_used_is_named() {
    let sandbox = downloaded("app");
    verify(&sandbox, "app", "--signed-by d").exits(1).says("pubring.kbx");
    verify(&sandbox, "app", &format!("--signed-by {}", &WRONG[..40])).exits(1).says("fingerprint");
    verify(sandbox.write("d/InRelease", "Origin: x"), "app", "").exits(1).says("gpgv");
    let bundle = r#"{"mediaType":"application/vnd.dev.sigstore.bundle.v0.3+json","verificationMaterial":{}}"#;
    verify(sandbox.write("d/app.sigstore.json", bundle), "app", SIGNED).exits(1).says("Sigstore");
    sandbox.write("d/B3SUMS", "<!DOCTYPE html>").run("b3sum -c d/B3SUMS").exits(1).says("web page");
}

#[cfg(target_os = "linux")]
mod with_tools {
    use super::*;

    const KEYS: &str = "export GNUPGHOME=$PWD/gnupg; trap 'gpgconf --kill all' EXIT; set -e
        if [[ ! -d gnupg ]]; then
            mkdir -m 700 gnupg; gpg -q --batch --passphrase '' --quick-generate-key maker ed25519 sign
            gpg --armor --export >maker.asc; gpg --export >maker.gpg; minisign -GW -p minisign.pub -s minisign.key
            signify-openbsd -Gn -p signify.pub -s signify.sec; ssh-keygen -q -t ed25519 -N '' -f ssh
            echo maker $(<ssh.pub) >allowed_signers
        fi";

    /// How to make each file that the guide's table shows beside the download.
    const LAYOUTS: [(&str, &str); 9] = [
        ("SHA256SUMS", "sha256sum app.tar.gz >SHA256SUMS"),
        ("SHA256SUMS.gpg", "gpg -b -o SHA256SUMS.gpg SHA256SUMS"),
        ("SHA256SUMS.asc", "sha256sum app.tar.gz | gpg --clearsign >SHA256SUMS.asc"),
        ("app.tar.gz.sha512", "sha512sum <app.tar.gz | cut -c-128 >app.tar.gz.sha512"),
        ("app.tar.gz.asc", "gpg -ab app.tar.gz"),
        ("app.tar.gz.minisig", "minisign -S -s ../minisign.key -m app.tar.gz"),
        ("app.tar.gz.sig", "ssh-keygen -q -Y sign -n file -f ../ssh app.tar.gz"),
        (
            "SHA256.sig",
            "sha256sum --tag app.tar.gz | signify-openbsd -Se -s ../signify.sec -m - -x SHA256.sig",
        ),
        ("manifest.txt", "sha256sum app.tar.gz >manifest.txt"),
    ];

    #[test]
    #[ignore = "needs gpg, minisign, signify and ssh-keygen"]
    fn every_layout_in_the_guide_verifies_by_its_command() {
        let (sandbox, guide) = (Sandbox::new(), include_str!("../../docs/downloads.md"));
        let rows: Vec<_> =
            guide.lines().filter(|line| line.starts_with('|') && line.contains("`b3sum ")).collect();
        assert!(rows.len() >= 8);
        for row in rows {
            let (layout, command) = row.split_once("`b3sum ").unwrap();
            let command = format!("b3sum {}", command.split('`').next().unwrap())
                .replace("RWQ…", "$(tail -1 minisign.pub)");
            let steps = LAYOUTS.iter().filter(|(file, _)| layout.contains(&format!("`{file}`")));
            let steps: String = steps.map(|(_, step)| format!("{step}; ")).collect();
            let saved = command.split(' ').nth(2).unwrap();
            let keys = "cp ../{maker.asc,*.pub,allowed_signers} .";
            let save = format!("[[ -e {saved} ]] || mv app.tar.gz {saved}");
            sandbox
                .shell(&format!(
                    "{KEYS}; rm -rf d; mkdir d; cd d; cp ../a app.tar.gz; {steps} {keys}; {save}"
                ))
                .exits(0);
            sandbox.shell(&format!("cd d; {command}")).exits(0).prints(&format!("{saved}: OK\n"));
            sandbox
                .shell(&format!("cd d; echo >>{saved}; {command}"))
                .exits(1)
                .prints(&format!("{saved}: FAILED\n"));
        }
    }

    #[test]
    #[ignore = "needs gpg, minisign, signify and ssh-keygen"]
    fn no_signed_download_passes_that_its_tool_rejects() {
        let (sandbox, noise) = (Sandbox::new(), crate::sandbox::noise(100_000));
        let mut places =
            noise.chunks(3).map(|bytes| bytes.iter().fold(0, |all, &byte| all << 8 | usize::from(byte)));
        for (key, sign, tool) in [
            ("maker.asc", "gpg -b -o app.sig app", "gpgv --keyring ./maker.gpg app.sig app"),
            (
                "minisign.pub",
                "minisign -S -s minisign.key -m app -x app.sig",
                "minisign -V -p minisign.pub -m app -x app.sig",
            ),
            (
                "minisign.pub",
                "minisign -Sl -s minisign.key -m app -x app.sig",
                "minisign -V -p minisign.pub -m app -x app.sig",
            ),
            (
                "signify.pub",
                "signify-openbsd -S -s signify.sec -m app",
                "signify-openbsd -V -p signify.pub -m app",
            ),
            (
                "ssh.pub",
                "ssh-keygen -q -Y sign -n file -f ssh app",
                "ssh-keygen -Y verify -f allowed_signers -I maker -n file -s app.sig <app",
            ),
        ] {
            sandbox.write("app", &noise).shell(&format!("{KEYS}; rm -f app.sig; {sign}; {tool}")).exits(0);
            let verify = || sandbox.run(&format!("b3sum --verify app --signed-by {key}"));
            verify().exits(0);
            for name in ["app", "app.sig"].repeat(15) {
                // Unlike the tools, we need no line break after the last line.
                let place = places.next().unwrap() % (sandbox.read(name).len() - 1);
                sandbox.flip(name, place);
                let run = verify();
                if name == "app" {
                    run.exits(1).prints("app: FAILED\n");
                } else if run.status != Some(1) {
                    run.exits(0);
                    sandbox.shell(&format!("export GNUPGHOME=$PWD/gnupg; {tool}")).exits(0);
                }
                sandbox.flip(name, place);
            }
        }
    }
}

#[test]
fn a_signature_without_a_name_does_not_end_the_search() {
    let sandbox = downloaded("app-2");
    let list = format!("{WRONG}  app-2\n");
    sandbox
        .write("d/app-2.sig", MAKER.sign("abc"))
        .write("d/notes.sig", MAKER.sign(&list))
        .write("d/notes", list);
    verify(&sandbox, "app-2", SIGNED).exits(1).prints("d/app-2: FAILED\n");
}

#[test]
fn a_version_is_no_counter_to_a_signature() {
    let sandbox = downloaded("tool-1.2.4");
    sandbox.write("d/tool-1.2.3.sig", MAKER.sign("abc"));
    verify(&sandbox, "tool-1.2.4", SIGNED).exits(1);
}

#[test]
fn the_signature_with_a_downloads_own_counter_speaks() {
    for (file, own) in [("app (1).zip", "app.zip (1).sig"), ("app.zip.1", "app.zip.sig.1")] {
        for (first, second, status) in [("abc", "new", 1), ("old", "abc", 0)] {
            let sandbox = downloaded(file);
            sandbox.write("d/app.zip.sig", MAKER.sign(first)).write(format!("d/{own}"), MAKER.sign(second));
            verify(&sandbox, file, SIGNED).exits(status);
            verify(&sandbox, file, &format!("{SIGNED} --as app.zip")).exits(status);
        }
    }
    let (sandbox, list) = (downloaded("app.1"), format!("{A}  app\n"));
    sandbox.write("d/B3SUMS", &list).write("d/B3SUMS.sig", MAKER.sign(&list));
    sandbox.write("d/B3SUMS.1", format!("{WRONG}  app\n")).write("d/B3SUMS.sig.1", MAKER.sign("another"));
    verify(&sandbox, "app.1", SIGNED).exits(1).says("B3SUMS.1");
}

#[test]
fn a_given_signature_of_another_file_is_no_sign_of_damage() {
    let sandbox = downloaded("linux.tar.gz");
    sandbox
        .write("linux.tar.sign", MAKER.sign("unpacked"))
        .write("other", "o")
        .write("other.sig", MAKER.sign("o"));
    for signature in ["linux.tar.sign", "other.sig"] {
        let run = verify(&sandbox, "linux.tar.gz", &format!("{SIGNED} --signature {signature}")).exits(1);
        assert_ne!(run.text(), "d/linux.tar.gz: FAILED\n");
    }
}

#[test]
fn a_log_of_the_download_is_no_damaged_list() {
    let sandbox = downloaded("app");
    sandbox
        .write("d/notes", format!("{A}  app\n"))
        .write("d/wget-log", format!("GET https://example.org/{WRONG}/app 200\n"));
    verify(&sandbox, "app", "").exits(0);
}
