"""Mounts FOLDER on MOUNT. Each line `INODE START END` of the file BAD is a range whose reads fail, until it is written."""

import errno
import os
import sys

from fusepy import FUSE, Operations  # type: ignore

folder, mount, bad = sys.argv[1:]
written: set[tuple[int, ...]] = set()


def bad_ranges(handle, offset, size):
    with open(bad) as lines:
        ranges = {tuple(map(int, line.split())) for line in lines} - written
    own = os.fstat(handle).st_ino
    return {one for one in ranges if one[0] == own and one[1] < offset + size and offset < one[2]}


class FailingDisk(Operations):
    def __call__(self, operation, path, *arguments):
        return super().__call__(operation, folder + path, *arguments)

    chmod, chown, mkdir, rmdir, unlink, utimens = os.chmod, os.chown, os.mkdir, os.rmdir, os.unlink, os.utime

    def getattr(self, path, handle=None):
        stat = os.lstat(path)
        return {name: getattr(stat, name) for name in dir(stat) if name.startswith("st_")}

    def open(self, path, flags):
        return os.open(path, flags & os.O_ACCMODE)

    def create(self, path, mode):
        return os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, mode)

    def release(self, path, handle):
        os.close(handle)

    def read(self, path, size, offset, handle):
        if bad_ranges(handle, offset, size):
            raise OSError(errno.EIO, "bad sector")
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        written.update(bad_ranges(handle, offset, len(data)))
        return os.pwrite(handle, data, offset)

    def truncate(self, path, length, handle=None):
        os.truncate(path, length)

    def rename(self, old, new):
        os.rename(old, folder + new)


FUSE(FailingDisk(), mount, foreground=True, nothreads=True, use_ino=True, big_writes=True, attr_timeout=0)
