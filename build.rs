//! Tells the kernels when a build is hardly optimised. Unrolled, the rounds would take most of such a
//! build's time. With no optimisation at all, each inlined copy also keeps its own stack slots, which
//! add up to megabytes.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(rounds_in_a_loop, unoptimised)");
    let level = std::env::var("OPT_LEVEL").unwrap_or_default();
    if level == "0" || level == "1" {
        println!("cargo::rustc-cfg=rounds_in_a_loop");
    }
    if level == "0" {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
