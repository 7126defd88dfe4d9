//! Tells the kernels when they are built without optimisation. Each inlined copy of a round then
//! keeps its own stack slots, which add up to megabytes, so the rounds stay out of line.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
}
