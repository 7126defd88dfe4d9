//! Tells the kernels to run their rounds in a loop when the build is hardly optimised. Unrolled, they
//! take most of such a build's time, and with no optimisation at all, megabytes of stack.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(rounds_in_a_loop)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0" || level == "1") {
        println!("cargo::rustc-cfg=rounds_in_a_loop");
    }
}
