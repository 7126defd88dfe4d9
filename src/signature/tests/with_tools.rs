use std::fs;
use std::process::{Command, Output, Stdio};

use super::*;
use crate::testing::noise;

/// How many bytes of each file are changed, one at a time.
const CHANGES: usize = 40;

const PRELUDE: &str = r#"set -e
        gpg() { command gpg --batch --yes --quiet --pinentry-mode loopback --passphrase '' "$@"; }
        in_year() { year=$1; shift; gpg --faked-system-time "${year}0101T000000!" "$@"; }
        fpr() { gpg --with-colons -k "$1" | awk -F: '$1 == "fpr" { print $10; exit }'; }
        edit() { name=$1; printf "$2" | gpg --command-fd 0 --edit-key "$name"; }
    "#;

/// A folder with `LIST` in the file `list`, which is also GnuPG's home.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("list", LIST);
        folder.write("gpg.conf", b"disable-dirmngr\nno-auto-check-trustdb\n");
        folder
    }

    fn try_run(&self, script: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("{PRELUDE}{script}")).current_dir(&self.0).stdin(Stdio::null());
        shell.env("GNUPGHOME", self.0.path()).env_remove("SSH_AUTH_SOCK").output().unwrap()
    }

    #[track_caller]
    fn run(&self, script: &str) -> Vec<u8> {
        let output = self.try_run(script);
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, content: &[u8]) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    /// Our verdict on the files `key`, `sig` and `list`. If `sig` is an envelope, its body.
    fn verdict(&self) -> Option<Option<Vec<u8>>> {
        let (mut keys, signature) = (Keys::default(), self.read("sig"));
        keys.add(self.read("key")).ok()?;
        if is_envelope(&signature) {
            keys.open_envelope(&signature).ok().map(|opened| Some(opened.body))
        } else {
            verify(&keys, &self.read("list"), &signature).ok().map(|_| None)
        }
    }

    /// Changes single bytes of the files. Whenever we accept, `tool` must too, and the body must be `LIST`.
    fn assert_no_laxer_than(&self, tool: &str, names: &[&str]) {
        assert!(self.verdict().is_some(), "{tool}");
        self.run(tool);
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        for &name in names {
            let original = self.read(name);
            // Unlike the tools, we need no comment before a key, and no line break after the last line.
            let is_commented = name == "key" && original.starts_with(b"untrusted");
            let first = if is_commented { memchr::memchr(b'\n', &original).unwrap() + 1 } else { 0 };
            for _ in 0..CHANGES {
                let mut changed = original.clone();
                let (at, bit) = (first + below(original.len() - first - 1), below(8));
                changed[at] ^= 1 << bit;
                self.write(name, &changed);
                let Some(body) = self.verdict() else { continue };
                let change = format!("bit {bit} of byte {at} of {name}: {}", const_hex::encode(&original));
                assert!(name != "list" && body.is_none_or(|body| body == LIST), "{change}");
                assert!(self.try_run(tool).status.success(), "{tool} refuses {change}");
            }
            self.write(name, &original);
        }
    }

    /// Our verdict on a signature that `gpg` makes, given the key as it is then.
    fn gpg_verdict(&self, gpg: &str, user: &str) -> Result<Signer, Refusal> {
        let signature = self.run(&format!("{gpg} -u {user} -b <list"));
        verify(&keys(&[&self.run(&format!("gpg --export {user}"))]), LIST, &signature)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.try_run("gpgconf --kill all");
    }
}

#[test]
#[ignore = "needs gpg"]
fn every_kind_of_openpgp_key_signs() {
    let folder = Folder::new();
    for kind in ["ed25519", "rsa2048", "dsa2048", "nistp256", "nistp384", "nistp521", "secp256k1"] {
        folder.run(&format!("gpg --quick-gen-key '{kind} <a@b>' {kind} sign"));
        let fingerprint = String::from_utf8(folder.run(&format!("fpr {kind}"))).unwrap();
        let signer = folder.gpg_verdict("gpg", kind).unwrap();
        assert_eq!(signer.to_string(), format!("OpenPGP key {} \"{kind} <a@b>\"", fingerprint.trim()));
    }
    assert_refused(folder.gpg_verdict("gpg --digest-algo SHA224", "ed25519"), "too short");
    folder.run("gpg --quick-gen-key brainpool brainpoolP256r1 sign");
    assert_refused(folder.gpg_verdict("gpg", "brainpool"), "unsupported");
    folder.run("gpg --cert-digest-algo SHA1 --quick-gen-key old rsa2048 cert");
    folder.run(
        "gpg --allow-weak-key-signatures --cert-digest-algo SHA1 --quick-add-key $(fpr old) rsa2048 sign",
    );
    folder.gpg_verdict("gpg --digest-algo SHA256", "old").unwrap();
    assert_refused(folder.gpg_verdict("gpg --digest-algo SHA1", "old"), "SHA-1");
    assert_refused(folder.gpg_verdict("gpg --digest-algo MD5 --allow-weak-digest-algos", "old"), "MD5");
    assert_refused(folder.gpg_verdict("gpg --sig-notation '!a@b=c'", "old"), "malformed");
}

/// Each of the four signatures that are involved has a high s half of the time.
#[test]
#[ignore = "needs gpg"]
fn secp256k1_signs_every_time() {
    let folder = Folder::new();
    for user in ["one", "two", "three", "four", "five", "six"] {
        folder.run(&format!("gpg --quick-gen-key {user} secp256k1 cert"));
        folder.run(&format!("gpg --quick-add-key $(fpr {user}) secp256k1/ecdsa sign"));
        folder.gpg_verdict("gpg", user).unwrap();
    }
}

#[test]
#[ignore = "needs gpg"]
fn openpgp_is_no_laxer_than_gpgv() {
    let folder = Folder::new();
    folder.run("gpg --quick-gen-key ed ed25519 sign; gpg --quick-gen-key sub rsa2048 cert");
    folder.run("gpg --quick-add-key $(fpr sub) ed25519 sign");
    // GnuPG 2.2 refuses armour for its checksum, which RFC 9580 forbids, so it gets the right one.
    let mend = r#"mend() {
            sed '/^=/d; $d' "$1"
            tac "$1" | sed '/^\r*$/q' | tac | LC_ALL=C grep -a '^[^=-]' | tr -d ' \t\r' | base64 -d | gpg --enarmor | grep '^='
            tail -1 "$1"
        }"#;
    for user in ["ed", "sub"] {
        folder.run(&format!("gpg --export {user} >key; gpg -u {user} -b <list >sig"));
        folder.assert_no_laxer_than("gpgv --keyring ./key sig list", &["list", "sig", "key"]);
        folder.run(&format!("gpg -u {user} --clearsign <list >sig"));
        folder.assert_no_laxer_than(&format!("{mend}; mend sig | gpgv --keyring ./key"), &["sig"]);
    }
    folder.run("gpg -a --export ed >key; gpg -u ed -abt <list >sig");
    let tool = &format!("{mend}; mend key | gpg --dearmor >ring; mend sig | gpgv --keyring ./ring - list");
    folder.assert_no_laxer_than(tool, &["list", "sig", "key"]);
}

#[test]
#[ignore = "needs gpg"]
fn openpgp_files_come_in_many_forms() {
    let folder = Folder::new();
    folder.run("gpg --quick-gen-key ed ed25519 sign; gpg --quick-gen-key other ed25519 sign");
    let file = folder.run("echo Prose; gpg -k; gpg -a --comment 'a: b' --export ed; echo More");
    let signature = folder.run("gpg -u other -u ed -ab <list");
    for (file, signature) in savings(&file).iter().zip(savings(&signature)) {
        assert_eq!(detached_kind(&signature), Some(Kind::OpenPgp));
        verify(&keys(&[file]), LIST, &signature).unwrap();
    }
    let keys = keys(&[&folder.run("gpg --export ed")]);
    let (crlf, binary) = (folder.run("LC_ALL=C sed 's/$/\r/' list"), folder.run("gpg -u ed -b <list"));
    verify(&keys, &crlf, &folder.run("gpg -u ed -bt <list")).unwrap();
    assert_refused(verify(&keys, &crlf, &binary), "changed");
    assert_refused(keys.verify_detached(&mut Unreadable, &binary), "bad disk");
    assert_refused(verify(&keys, b"", &binary.repeat(5000)), "too many");
    let by_other = folder.run("gpg -u other -b <list");
    assert_refused(verify(&keys, LIST, &by_other), str::from_utf8(&folder.run("fpr other")).unwrap().trim());
    verify(&keys, LIST, &[by_other.repeat(5000), binary].concat()).unwrap();
    for (options, words) in [
        ("--store -z 0", "not a signature"),
        ("-u ed --clearsign", "not a signature"),
        ("-u ed -s", "gpg --sign"),
        ("-u ed -as -z 0", "gpg --sign"),
        ("--passphrase p --s2k-count 65536 -c", "gpg --encrypt"),
        ("--quick-add-key $(fpr ed) cv25519 encr; gpg -r ed --trust-model always -ae", "gpg --encrypt"),
    ] {
        let output = folder.run(&format!("gpg {options} <list"));
        assert_eq!(detached_kind(&output), None);
        assert_refused(verify(&keys, LIST, &output), words);
    }
    for script in ["gpg --export-secret-keys ed", "gpg -a --export-secret-keys ed"] {
        assert_eq!(Keys::default().add(folder.run(script)), Err(KeyError::Secret));
    }
}

#[test]
#[ignore = "needs gpg"]
fn only_signed_text_is_in_the_body() {
    let folder = Folder::new();
    let keys = keys(&[&folder.run("gpg --quick-gen-key ed ed25519 sign; gpg --export ed")]);
    let signed = String::from_utf8(folder.run(r"printf 'one \t\n-two\n' | gpg --clearsign")).unwrap();
    for list in savings(signed.as_bytes()) {
        assert!(is_envelope(&list));
        assert_eq!(keys.open_envelope(&list).unwrap().body, b"one\n-two\n");
    }
    let opened = keys.open_envelope(format!("before\n{signed}after\n{signed}").as_bytes()).unwrap();
    assert_eq!((&opened.body[..], opened.first_line), (&b"one\n-two\n"[..], 5));
    assert_eq!(opened.outside, format!("before\nafter\n{signed}").as_bytes());
    for (old, new) in [
        ("\n\none", "\nComment: more\n\none"),
        ("\n\none", "\rmore\n\none"),
        ("\n\none", "\n\x0b\none"),
        ("\n\none", "\n\n\none"),
        ("one", "one\0"),
        ("one \t\n", "one\r"),
        ("two\n", "two\n\n"),
        ("END PGP SIGNATURE-----", "END PGP SIGNATURE-----more"),
    ] {
        assert_refused(keys.open_envelope(signed.replacen(old, new, 1).as_bytes()), "");
    }
}

#[test]
#[ignore = "needs gpg"]
fn expiry_is_judged_at_the_time_of_signing() {
    let folder = Folder::new();
    folder.run("in_year 2010 --quick-gen-key ed ed25519 sign never");
    folder.run("in_year 2010 --quick-gen-key sub ed25519 cert never");
    folder.run("in_year 2010 --quick-add-key $(fpr sub) ed25519 sign never");
    assert_refused(folder.gpg_verdict("in_year 2011 --default-sig-expire 1y", "ed"), "signature has expired");
    assert_refused(
        folder.gpg_verdict("in_year 2009 --ignore-time-conflict --ignore-valid-from", "ed"),
        "older",
    );
    for (user, subkeys) in [("ed", ""), ("sub", "'*'")] {
        let [early, late] =
            [2011, 2015].map(|year| folder.run(&format!("in_year {year} -u {user} -b <list")));
        let export_with_lifetime = |year: u32, lifetime: &str| {
            folder.run(&format!(
                "in_year {year} --quick-set-expire $(fpr {user}) {lifetime} {subkeys}; gpg --export {user}"
            ))
        };
        let (short, renewed) = (export_with_lifetime(2012, "2y"), export_with_lifetime(2013, "5y"));
        verify(&keys(&[&short]), LIST, &early).unwrap();
        assert_refused(verify(&keys(&[&short]), LIST, &late), "had expired");
        verify(&keys(&[&renewed, &short]), LIST, &late).unwrap();
    }
}

#[test]
#[ignore = "needs gpg"]
fn a_revocation_in_any_copy_wins() {
    let folder = Folder::new();
    folder.run("in_year 2020 --quick-gen-key ed ed25519 sign never; gpg -b <list >by_primary");
    let without_subkey = folder.run("gpg --export");
    folder.run("in_year 2020 --quick-add-key $(fpr ed) ed25519 sign never; gpg -b <list >by_subkey");
    let (by_primary, by_subkey) = (folder.read("by_primary"), folder.read("by_subkey"));
    let (old, armoured) = (folder.run("gpg --export"), folder.run("gpg -a --export"));
    assert!(verify(&keys(&[&without_subkey]), LIST, &by_subkey).unwrap_err().is_by_unknown_key());

    let only_certifies = folder.run(r"edit ed 'change-usage\nS\nQ\nsave\n'; gpg --export");
    assert_refused(verify(&keys(&[&only_certifies, &old]), LIST, &by_primary), "may not sign");

    let subkey_revoked = folder.run(r"edit ed 'key 1\nrevkey\ny\n3\n\ny\nsave\n'; gpg --export");
    let revocation = folder.run("sed 's/^:-----/-----/' openpgp-revocs.d/*.rev | tee revocation");
    let revoked = folder.run("gpg --import revocation; gpg --export");
    for (new, signature) in [(&subkey_revoked, &by_subkey), (&revoked, &by_primary)] {
        let (old, new) = (&old[..], &new[..]);
        for files in [&[new][..], &[old, new], &[new, old], &[&[old, new].concat()]] {
            assert_refused(verify(&keys(files), LIST, signature), "revoked");
        }
    }
    assert_refused(verify(&keys(&[&[armoured, revocation].concat()]), LIST, &by_subkey), "revoked");
}

#[test]
#[ignore = "needs gpg, debian-keyring and debian-archive-keyring"]
fn a_key_is_found_after_all_of_debians() {
    let folder = Folder::new();
    let file = folder.run(
        "gpg --quick-gen-key ed ed25519 sign; cat /usr/share/keyrings/debian-keyring.gpg; gpg --export ed",
    );
    let keys = keys(&[&fs::read("/usr/share/keyrings/debian-archive-keyring.gpg").unwrap(), &file]);
    verify(&keys, LIST, &folder.run("gpg -b <list")).unwrap();
    for name in ["archive-removed-keys", "maintainers", "nonupload", "role-keys"] {
        Keys::default().add(fs::read(format!("/usr/share/keyrings/debian-{name}.gpg")).unwrap()).unwrap();
    }
}

#[test]
#[ignore = "needs gpg, minisign, signify-openbsd and ssh-keygen"]
fn a_download_is_verified_in_any_pieces_as_the_tools_verify_it() {
    let folder = Folder::new();
    folder.run(
        "gpg --quick-gen-key rsa rsa2048 sign; gpg --export >pgp; ssh-keygen -q -t ed25519 -N '' -f ssh",
    );
    folder.run("minisign -G -W -p mini -s mini.sec; signify-openbsd -G -n -p sy.pub -s sy.sec");
    let keys = keys(
        &["pgp", "ssh.pub", "mini", "sy.pub"].map(|name| folder.read(name)).each_ref().map(Vec::as_slice),
    );
    let (gpgv, minisign) = ("gpgv --keyring ./pgp sig list", "minisign -V -p mini -m list -x sig");
    let ssh = "sed 's/^/me /' ssh.pub >allowed; ssh-keygen -Y verify -f allowed -I me -n file -s sig <list";
    let signify = "signify-openbsd -V -p sy.pub -m list -x sig";
    let ways = [
        ("gpg --digest-algo SHA224 -b <list >sig", gpgv),
        ("gpg --digest-algo SHA256 -ab <list >sig", gpgv),
        ("gpg --digest-algo SHA384 -b <list >sig", gpgv),
        ("gpg --digest-algo SHA512 -bt <list >sig", gpgv),
        ("minisign -S -s mini.sec -m list -x sig", minisign),
        ("minisign -S -l -s mini.sec -m list -x sig", minisign),
        ("signify-openbsd -S -s sy.sec -m list -x sig", signify),
        ("ssh-keygen -Y sign -f ssh -n file <list >sig", ssh),
        ("ssh-keygen -Y sign -f ssh -n file -O hashalg=sha256 <list >sig", ssh),
    ];
    for len in [0, 1, 128, 4_000, 150_001] {
        let pieces: [&[u8]; 4] = [b"\n", b"\r\n", b"\ra", b"\xff "];
        let data: Vec<_> =
            noise(len).iter().flat_map(|&byte| pieces[usize::from(byte % 4)]).copied().collect();
        for (sign, tool) in ways {
            folder.write("list", &data);
            let signature = folder.run(&format!("{sign}; {tool} >&2; cat sig"));
            verify(&keys, &data, &signature).unwrap();
            for end in [b"\r", b"\n", b"\0", b"x"] {
                let changed = [&data[..], end].concat();
                let refusal = verify(&keys, &changed, &signature).unwrap_err();
                // Where the tool has no complaint, we must not claim a change.
                folder.write("list", &changed);
                let is_changed = matches!(refusal, Refusal::Changed);
                assert_ne!(is_changed, folder.try_run(tool).status.success(), "{sign}, {len}, {end:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs minisign"]
fn minisign_is_no_laxer_than_its_tool() {
    let folder = Folder::new();
    folder.run("minisign -G -W -p key -s secret");
    assert_eq!(Keys::default().add(folder.read("secret")), Err(KeyError::Secret));
    let bare_key = keys(&[&folder.run("tail -1 key")]);
    for form in ["", "-l"] {
        folder.run(&format!("minisign -S {form} -s secret -m list -x sig -t 'ends in a blank '"));
        for signature in savings(&folder.read("sig")) {
            assert!(detached_kind(&signature) == Some(Kind::Minisign) && !is_envelope(&signature));
            verify(&bare_key, LIST, &signature).unwrap();
        }
        assert_refused(verify(&bare_key, LIST, &folder.run("sed 's/ends/Ends/' sig")), "altered");
        folder.assert_no_laxer_than("minisign -V -p key -m list -x sig", &["list", "sig", "key"]);
    }
}

#[test]
#[ignore = "needs signify-openbsd"]
fn signify_is_no_laxer_than_its_tool() {
    let folder = Folder::new();
    folder.run("signify-openbsd -G -n -p k.pub -s k.sec; cp k.pub key");
    assert_eq!(Keys::default().add(folder.read("k.sec")), Err(KeyError::Secret));
    folder.run("signify-openbsd -S -s k.sec -m list -x sig");
    folder.assert_no_laxer_than("signify-openbsd -V -p key -m list -x sig", &["list", "sig", "key"]);
    folder.run("signify-openbsd -S -e -s k.sec -m list -x sig");
    folder.assert_no_laxer_than("signify-openbsd -V -e -p key -m out -x sig", &["sig", "key"]);
}

#[test]
#[ignore = "needs gpg"]
fn a_keybox_is_read_as_gnupg_leaves_it() {
    let folder = Folder::new();
    folder.run("for user in one two gone; do gpg --quick-gen-key $user ed25519 sign; gpg -u $user -b <list >$user; done");
    folder.run("sed 's/^:-----/-----/' openpgp-revocs.d/$(fpr two).rev | gpg --import");
    let keybox = folder.run("gpg --delete-secret-and-public-key $(fpr gone); cat pubring.kbx");
    let verdict = |user| verify(&keys(&[&keybox]), LIST, &folder.read(user));
    assert_eq!(verdict("one").unwrap().name(), Some("one"));
    assert_refused(verdict("two"), "revoked");
    assert_refused(verdict("gone"), "another key");
    assert_eq!(Keys::default().add(keybox[..keybox.len() - 1].into()), Err(Damage::Keybox.into()));
}

const SSH_VERIFY: &str = "ssh-keygen -Y verify -f key -I me -n file -s sig <list";

#[test]
#[ignore = "needs ssh-keygen"]
fn allowed_signers_is_obeyed_or_refused() {
    let folder = Folder::new();
    folder.run("ssh-keygen -q -t ed25519 -N '' -f id; ssh-keygen -Y sign -f id -n file <list >sig");
    let key = String::from_utf8(folder.read("id.pub")).unwrap();
    let namespaces =
        ["file", "git", "git,file", "f?l*", "*,!file", "!git", "*,!git", "", "files", "git, file"];
    let obeyed = namespaces.map(|patterns| format!("me NameSpaces=\"{patterns}\""));
    for terms in obeyed.iter().map(String::as_str).chain(["me", "you,me", "*", "\"a b,me\""]) {
        folder.write("key", format!("# {key}me namespaces=\"git\" {key}{terms} {key}").as_bytes());
        match verify(&keys(&[&folder.read("key")]), LIST, &folder.read("sig")) {
            Ok(signer) => {
                assert!(terms.contains(signer.name().unwrap()) && folder.try_run(SSH_VERIFY).status.success())
            }
            Err(why) => {
                assert!(matches!(why, Refusal::MayNotSign(_)) && !folder.try_run(SSH_VERIFY).status.success())
            }
        }
    }
    for terms in [
        "me cert-authority",
        "me valid-before=\"20200101\"",
        "me namespaces=\"file\",valid-after=\"20200101\"",
        "me namespaces=\"file",
        "namespaces=\"git\"",
        "cert-authority",
        "@revoked *",
        "Revoked:",
        "!me",
    ] {
        assert_eq!(
            Keys::default().add(format!("{key}{terms} {key}").into()),
            Err(KeyError::SshOption(2)),
            "{terms}"
        );
    }
    for mangled in [&key[..11], &key[..40], &key[1..]] {
        assert_eq!(Keys::default().add(format!("{key}{mangled}").into()), Err(KeyError::BadLine(2)));
    }
}

/// Signs as a token does, by OpenSSH's PROTOCOL.u2f. `ssh-keygen` needs no token to verify.
#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_hardware_keys_are_no_laxer_than_the_tool() {
    use ssh_key::sha2::{Digest, Sha256};
    use ssh_key::{HashAlg, PrivateKey, SshSig};

    let string = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes(), bytes].concat();
    let strings = |all: &[&[u8]]| all.iter().flat_map(|bytes| string(bytes)).collect::<Vec<_>>();
    for (kind, name) in
        [("ed25519", "sk-ssh-ed25519@openssh.com"), ("ecdsa", "sk-ecdsa-sha2-nistp256@openssh.com")]
    {
        let folder = Folder::new();
        let secret = folder.run(&format!("ssh-keygen -q -t {kind} -N '' -f id; cat id"));
        let secret = PrivateKey::from_openssh(secret).unwrap();
        let point = secret.public_key().to_bytes().unwrap().split_off(4 + secret.algorithm().as_str().len());
        let public = [string(name.as_bytes()), point, string(b"ssh:")].concat();
        folder.write("key", format!("me {name} {}\n", BASE64.encode(&public)).as_bytes());

        let touched_and_counter = [1, 0, 0, 0, 7];
        let data = SshSig::signed_data("file", HashAlg::Sha512, LIST).unwrap();
        let signed = [&Sha256::digest("ssh:")[..], &touched_and_counter, &Sha256::digest(data)].concat();
        let value: ssh_key::Signature = secret.key_data().sign(&signed);
        let value = [&strings(&[name.as_bytes(), value.as_bytes()])[..], &touched_and_counter].concat();
        let blob = [&b"SSHSIG\0\0\0\x01"[..], &strings(&[&public, b"file", b"", b"sha512", &value])].concat();
        let armoured =
            format!("-----BEGIN SSH SIGNATURE-----\n{}\n-----END SSH SIGNATURE-----\n", BASE64.encode(&blob));
        folder.write("sig", armoured.as_bytes());
        folder.assert_no_laxer_than(SSH_VERIFY, &["list", "sig"]);
    }
}

#[test]
#[ignore = "needs ssh-keygen"]
fn ssh_is_no_laxer_than_its_tool() {
    let folder = Folder::new();
    let tool =
        "{ printf 'me '; cat key; } >allowed; ssh-keygen -Y verify -f allowed -I me -n file -s sig <list";
    for kind in ["ed25519", "rsa -b 2048", "ecdsa -b 256", "ecdsa -b 384", "ecdsa -b 521"] {
        folder.run(&format!("rm -f id; ssh-keygen -q -t {kind} -N '' -C me -f id; cp id.pub key"));
        assert_eq!(Keys::default().add(folder.read("id")), Err(KeyError::Secret));
        let keys = keys(&[&folder.run("echo '# a comment'; echo; cat key")]);
        let sign = |options: &str| folder.run(&format!("ssh-keygen -Y sign -f id {options} <list | tee sig"));
        assert_refused(verify(&keys, LIST, &sign("-n git")), "namespace");
        let fingerprint = String::from_utf8(folder.run("ssh-keygen -l -f key | cut -d' ' -f2")).unwrap();
        let signer = verify(&keys, LIST, &sign("-n file -O hashalg=sha256")).unwrap();
        assert_eq!(signer.to_string(), format!("SSH key {} \"me\"", fingerprint.trim()));
        let signature = sign("-n file");
        assert!(verify(&Keys::default(), LIST, &signature).unwrap_err().is_by_unknown_key());
        if kind == "ed25519" {
            for signature in savings(&signature) {
                assert_eq!(detached_kind(&signature), Some(Kind::Ssh));
                verify(&keys, LIST, &signature).unwrap();
            }
            assert_refused(verify(&keys, b"", &signature.repeat(1000)), "too many");
        }
        // The larger curves differ only in being slow.
        if !kind.ends_with("384") && !kind.ends_with("521") {
            folder.assert_no_laxer_than(tool, &["list", "sig", "key"]);
        }
    }
    let signature =
        folder.run("ssh-keygen -q -t rsa -b 2047 -N '' -f short; ssh-keygen -Y sign -f short -n file <list");
    assert_refused(verify(&keys(&[&folder.read("short.pub")]), LIST, &signature), "2047 bits");
}
