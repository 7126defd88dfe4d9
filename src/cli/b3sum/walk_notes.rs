//! What is said after folders have been walked.

use crate::cli::console::Console;
use crate::walk::Walker;

pub fn after_walking(walker: &Walker, passed_over: u64, console: &mut Console) {
    match passed_over {
        0 => {}
        1 => console.note("note: passed over 1 symbolic link or special file"),
        _ => console.note(format_args!("note: passed over {passed_over} symbolic links or special files")),
    }
    for glob in walker.exclusions.idle_paths() {
        console.note(format_args!(
            "warning: --exclude '{glob}' matched nothing; a glob must match a base name, or a whole path as it is listed"
        ));
    }
}
