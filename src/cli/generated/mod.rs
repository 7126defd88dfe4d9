//! Holds the committed man pages and completions to the definition of the command line.

mod bash;

use std::fs;
use std::path::Path;

use clap::Command;
use clap_complete::{Generator, Shell};

/// Fails if a file is stale; with `B3SUM_REGENERATE` set, rewrites it instead.
/// `sections` is the roff that follows the options.
pub fn assert_current(mut command: Command, sections: &str) {
    let name = command.get_name().to_owned();
    let mut files = vec![(format!("man/{name}.1"), man_page(&command, sections))];
    files.push((format!("completions/{name}.bash"), bash::script(command.clone()).into()));
    for shell in [Shell::Zsh, Shell::Fish, Shell::PowerShell] {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut command, &name, &mut script);
        files.push((format!("completions/{}", shell.file_name(&name)), script));
    }
    for (name, content) in files {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&name);
        if std::env::var_os("B3SUM_REGENERATE").is_some() {
            fs::write(&path, &content).unwrap();
        }
        assert!(
            fs::read(path).is_ok_and(|committed| committed == content),
            "{name} is stale: run B3SUM_REGENERATE=1 cargo test --lib cli::"
        );
    }
}

fn man_page(command: &Command, sections: &str) -> Vec<u8> {
    let command = command.clone().disable_help_subcommand(true);
    let (name, mut page) = (command.get_name().to_owned(), Vec::new());
    let man = clap_mangen::Man::new(command.clone());
    man.render_name_section(&mut page).unwrap();
    man.render_synopsis_section(&mut page).unwrap();
    man.render_description_section(&mut page).unwrap();
    man.render_options_section(&mut page).unwrap();
    for subcommand in command.get_subcommands() {
        let mut subcommand =
            subcommand.clone().disable_help_flag(true).bin_name(format!("{name} {}", subcommand.get_name()));
        let usage = subcommand.render_usage().to_string().replace("Usage: ", "").replace('-', "\\-");
        let man = clap_mangen::Man::new(subcommand.clone());
        let mut body = Vec::new();
        man.render_description_section(&mut body).unwrap();
        man.render_options_section(&mut body).unwrap();
        let body: String = String::from_utf8(body)
            .unwrap()
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(".SH"))
            .collect();
        page.extend(format!(".SH {}\n.B {usage}\n.PP\n{body}", subcommand.get_name().to_uppercase()).bytes());
    }
    // Each rendered part repeats the definition of the apostrophe.
    let page = String::from_utf8(page).unwrap();
    let page: String = page.split_inclusive('\n').filter(|line| !line.contains(".ds Aq")).collect();
    let title =
        format!(".TH {} 1 2026-12-25 \"{name} {}\"\n", name.to_uppercase(), env!("CARGO_PKG_VERSION"));
    [title, page.replace("\\*(Aq", "\\(aq"), sections.into()].concat().into()
}
