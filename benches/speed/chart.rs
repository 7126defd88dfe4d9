//! Throughput by input size on one thread, drawn as SVG, and the ratios that the BLAKE3 paper gives.

use std::fmt::Write;
use std::path::Path;

use sha2::{Digest, Sha256, Sha512};

use crate::library::{Hash, rates};
use crate::{hash, median};

const SERIES: [(&str, &str, Hash); 5] = [
    ("BLAKE3, ours", "#d62728", hash!(x => b3sum::blake3::hash(x))),
    ("BLAKE3, blake3 crate", "#7f7f7f", hash!(x => blake3::hash(x))),
    ("BLAKE2b, blake2b_simd", "#1f77b4", hash!(x => blake2b_simd::blake2b(x))),
    ("SHA-256, sha2", "#2ca02c", hash!(x => Sha256::digest(x))),
    ("SHA-512, sha2", "#9467bd", hash!(x => Sha512::digest(x))),
];
/// Powers of two, from 64 B to 1 MiB.
const SIZES: std::ops::RangeInclusive<u32> = 6..=20;
/// The paper's ratios are for peak throughput, and every back end's lanes are full at 16 KiB.
const PAPERS_SIZE: u32 = 14;

pub fn run() -> anyhow::Result<()> {
    let at_size = |power: u32| {
        let rounds = rates(SERIES.map(|series| series.2), 1usize << power);
        (
            power,
            std::array::from_fn(|series| median(rounds.iter().map(|round| round[series] / 1e9).collect())),
        )
    };
    let points: Vec<(u32, [f64; 5])> = SIZES.map(at_size).collect();
    for (_, rates) in points.iter().filter(|point| point.0 == PAPERS_SIZE) {
        for (series, rate) in SERIES.iter().zip(rates).skip(2) {
            println!("At 16 KiB, BLAKE3 is {:.1} times as fast as {}", rates[0] / rate, series.0);
        }
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("throughput.svg");
    std::fs::write(&path, draw(&points)?)?;
    println!("The chart is in {}", path.display());
    Ok(())
}

fn draw(points: &[(u32, [f64; 5])]) -> Result<String, std::fmt::Error> {
    let top = points.iter().flat_map(|point| point.1).fold(1.0, f64::max).ceil();
    let x = |power: u32| 50 + 44 * (power - SIZES.start());
    let y = |rate: f64| (340.0 - 300.0 * rate / top).round();
    let mut svg = String::new();
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 380" font-family="sans-serif" font-size="12">"#
    )?;
    writeln!(
        svg,
        r#"<rect width="700" height="380" fill="white"/><text x="50" y="22" font-size="14">GB/s on one thread, by input size</text>"#
    )?;
    for rate in 0..=top as u32 {
        let y = y(rate.into());
        writeln!(
            svg,
            r##"<path d="M50 {y}H666" stroke="#ddd"/><text x="42" y="{}" text-anchor="end">{rate}</text>"##,
            y + 4.0
        )?;
    }
    for power in SIZES.step_by(2) {
        let unit = ["B", "KiB", "MiB"][power as usize / 10];
        writeln!(
            svg,
            r#"<text x="{}" y="360" text-anchor="middle">{} {unit}</text>"#,
            x(power),
            1 << (power % 10)
        )?;
    }
    for (index, (name, colour, _)) in SERIES.iter().enumerate().rev() {
        let line: Vec<_> =
            points.iter().map(|(power, rates)| format!("{},{}", x(*power), y(rates[index]))).collect();
        writeln!(
            svg,
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#,
            line.join(" ")
        )?;
        writeln!(svg, r#"<text x="60" y="{}" fill="{colour}">{name}</text>"#, 58 + 16 * index)?;
    }
    Ok(svg + "</svg>\n")
}
