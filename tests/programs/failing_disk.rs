//! Storage that really returns read errors, through FUSE. Like FAT, it has no hard links.

use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command};

use crate::sandbox::Sandbox;

/// The sandbox's folder `disk`, mounted on its `failing`.
pub struct FailingDisk<'a> {
    sandbox: &'a Sandbox,
    server: Child,
}

impl<'a> FailingDisk<'a> {
    pub fn mount(sandbox: &'a Sandbox) -> Self {
        sandbox.write("bad", "").shell("mkdir -p disk failing").exits(0);
        let mut server = Command::new("/usr/bin/python3");
        server
            .args(["-c", include_str!("failing_disk.py")])
            .args(["disk", "failing", "bad"].map(|name| sandbox.path(name)));
        let disk = Self { sandbox, server: server.spawn().unwrap() };
        sandbox.shell("until mountpoint -q failing; do sleep 0.05; done").exits(0);
        disk
    }

    /// `name` is taken from `disk`.
    pub fn spoil(&self, name: &str, Range { start, end }: Range<usize>) {
        let inode = self.sandbox.path("disk").join(name).metadata().unwrap().ino();
        self.sandbox
            .write("bad", [self.sandbox.read("bad"), format!("{inode} {start} {end}\n").into()].concat());
    }
}

impl Drop for FailingDisk<'_> {
    fn drop(&mut self) {
        self.sandbox.shell("umount --lazy failing");
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
