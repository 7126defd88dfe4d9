//! Completion for bash. Clap's own offers flags where a file is wanted, and splits names at spaces.
//! This one leaves all that is a file to bash itself.

use clap::{Arg, Command, ValueHint};

pub fn script(mut command: Command) -> String {
    command.build();
    let mut commands = vec![("", &command)];
    commands.extend(command.get_subcommands().map(|subcommand| (subcommand.get_name(), subcommand)));
    let (mut values, mut flags) = (String::new(), String::new());
    for (name, command) in commands {
        let options: Vec<_> = command.get_arguments().filter(|arg| !arg.is_positional()).collect();
        let words: Vec<_> = options.iter().flat_map(|option| spellings(option)).collect();
        flags += &format!("        '{name}') flags='{}' ;;\n", words.join(" "));
        for option in options.iter().filter(|option| option.get_action().takes_values()) {
            values += &format!("        {}) {} ;;\n", patterns(name, option), action(option));
        }
    }
    let subcommands: Vec<_> = command.get_subcommands().map(Command::get_name).collect();
    include_str!("template.bash")
        .replace("@PROGRAM@", command.get_name())
        .replace("@SUBCOMMANDS@", &subcommands.join(" "))
        .replace("@VALUES@\n", &values)
        .replace("@FLAGS@\n", &flags)
}

fn spellings(option: &Arg) -> impl Iterator<Item = String> {
    let short = option.get_short().map(|letter| format!("-{letter}"));
    short.into_iter().chain(option.get_long().map(|word| format!("--{word}")))
}

/// What may stand before the option's value.
fn patterns(subcommand: &str, option: &Arg) -> String {
    let mut patterns = Vec::new();
    for spelling in spellings(option) {
        patterns.push(format!("{subcommand}:{spelling}="));
        if !option.is_require_equals_set() {
            patterns.push(format!("{subcommand}:{spelling}"));
        }
    }
    patterns.join("|")
}

fn action(option: &Arg) -> String {
    match option.get_value_hint() {
        ValueHint::AnyPath | ValueHint::FilePath => "return".into(),
        ValueHint::DirPath => "compopt +o default -o dirnames 2>/dev/null; return".into(),
        _ => {
            let values = option.get_possible_values();
            let words: Vec<_> = values.iter().map(|value| value.get_name()).collect();
            format!("words='{}'", words.join(" "))
        }
    }
}
