//! However a file is read, the bytes are the file's.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::sys::Kind;
use crate::testing::{cases, lengths, noise};
use crate::threads::Splittable;

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn reads_and_seeks_give_the_bytes_of_a_file_with_holes(
        len in lengths(64 << 10, 90),
        writes in vec((lengths(4096, 1400), 0..200_000usize), 0..6),
        reads in vec((lengths(4096, 1500), 0..900_000u64), 1..6),
        bypasses_cache: bool,
    ) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(len as u64).unwrap();
        for (offset, len) in writes {
            file.seek(SeekFrom::Start(offset as u64)).unwrap();
            file.write_all(&noise(len)).unwrap();
        }
        let mut source = Opener::new(bypasses_cache).open(&Input::operand(file.path())).unwrap();
        let mut plain = File::open(&file).unwrap();
        for (offset, len) in [(0, u64::MAX)].into_iter().chain(reads) {
            let (mut ours, mut expected) = (Vec::new(), Vec::new());
            let distance = offset as i64 - plain.stream_position().unwrap() as i64;
            prop_assert_eq!(source.seek(SeekFrom::Current(distance)).unwrap(), plain.seek_relative(distance).map(|()| offset as u64).unwrap());
            Read::by_ref(&mut source).take(len).read_to_end(&mut ours).unwrap();
            Read::by_ref(&mut plain).take(len).read_to_end(&mut expected).unwrap();
            prop_assert!(ours == expected);
        }
    }
}

#[test]
fn a_view_of_a_file_that_was_cut_lends_nothing() {
    for may_map in [true, false] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(&noise(3 << 20)).unwrap();
        let (mut source, race) =
            (Opener::default().open(&Input::operand(file.path())).unwrap(), Race::default());
        let stretch = source.prepare(0..3 << 20, 1, may_map).unwrap();
        let view = View::new(source.file(), stretch, &race, 2);
        let lend_all = || view.lend(0..view.len(), &mut |bytes| _ = std::hint::black_box(bytes.to_vec()));
        assert_eq!(lend_all(), Some(()));
        file.as_file().set_len(1 << 20).unwrap();
        assert_eq!(lend_all(), None);
    }
}

#[test]
fn files_are_located_by_their_inodes_and_the_rest_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let paths = ["b/2", "a/1", "b/none", "b/1", "a", "a/2"].map(|name| folder.path().join(name));
    for index in [3, 5, 0, 1] {
        fs::create_dir_all(paths[index].parent().unwrap()).unwrap();
        fs::write(&paths[index], "x").unwrap();
    }
    let located = disk_order::locate(&paths.each_ref().map(Path::new), Kind::File);
    let mut indices: Vec<_> = located.iter().map(|file| file.index).collect();
    indices.sort_unstable();
    assert_eq!(indices, [0, 1, 3, 5]);
    assert!(cfg!(windows) || located.is_sorted_by_key(|file| file.stat.inode));
}

#[cfg(target_os = "linux")]
#[test]
fn a_read_that_is_put_off_gets_its_own_bytes_or_fails() {
    use super::ReadLater;
    let (mut file, content) = (tempfile::NamedTempFile::new().unwrap(), crate::testing::noise(1 << 20));
    std::io::Write::write_all(&mut file, &content).unwrap();
    let mut source = super::Source::new(file.reopen().unwrap()).unwrap();
    source.start_scan(false, false).unwrap();
    let (Some(mut first), Some(mut second)) = (source.read_later(1000), source.read_later(1000)) else {
        return eprintln!("not run: this file system does not say what is cached");
    };
    let mut buffer = [0; 1000];
    std::io::Read::read_exact(&mut source, &mut buffer).unwrap();
    assert_eq!(buffer, content[2000..3000]);
    assert!(source.read_later(1 << 20).is_none());

    file.as_file().set_len(1999).unwrap();
    first(0, &mut buffer).unwrap();
    assert_eq!(buffer, content[..1000]);
    assert!(second(0, &mut buffer).unwrap_err().to_string().contains("changed"));
}
