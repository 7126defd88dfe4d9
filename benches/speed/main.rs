//! Our speed as a ratio to each peer's, measured side by side. Start it with `benches/run`.
//!
//! Arguments pick the rows whose names contain them. The groups are `programs`, `modelled`, `library`, `chart`
//! and, only when named, `scale`.

mod chart;
#[cfg(target_os = "linux")]
mod inputs;
mod library;
#[cfg(target_os = "linux")]
mod modelled;
#[cfg(target_os = "linux")]
mod programs;

/// The rows to run.
struct Filter(Vec<String>);

impl Filter {
    fn wants(&self, group: &str, row: &str) -> bool {
        self.0.is_empty() && group != "scale"
            || self.0.iter().any(|word| word == group || group != "scale" && row.contains(word))
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[cfg(target_os = "linux")]
fn peer(name: &str) -> anyhow::Result<std::path::PathBuf> {
    let folder =
        anyhow::Context::context(std::env::var_os("B3SUM_PEERS"), "B3SUM_PEERS is not set: use benches/run")?;
    Ok(std::path::Path::new(&folder).join(name))
}

fn main() -> anyhow::Result<()> {
    let (flags, words): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    // `cargo test --all-targets` runs this too, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return Ok(());
    }
    let filter = Filter(words);
    println!("Back end: {}\n", b3sum::Backend::best().name());
    #[cfg(target_os = "linux")]
    programs::run(&filter).and_then(|()| modelled::run(&filter))?;
    #[cfg(not(target_os = "linux"))]
    println!("The rows for whole programs need Linux, and were not run.\n");
    library::run(&filter);
    if filter.wants("chart", "") {
        chart::run()?;
    }
    Ok(())
}
