//! Reading parameters from pipeline text and from the command line, and printing them.

use crate::llvm::option_values;
use crate::pass::{Field, Param};

pub fn option_name(name: &str) -> String {
    format!("geppasses-{name}")
}

/// Sets the parameters in `text`, which is what stood between `<` and `>`.
pub fn parse(params: &mut [Param], text: &str) -> Result<(), String> {
    for word in text.split(';').filter(|word| !word.is_empty()) {
        if !params.iter_mut().any(|param| accept(param, word)) {
            let valid: Vec<_> = params.iter().map(syntax).collect();
            let valid = if valid.is_empty() { "none".into() } else { valid.join(", ") };
            return Err(format!("invalid parameter '{word}'; valid parameters: {valid}"));
        }
    }
    Ok(())
}

fn accept(param: &mut Param, word: &str) -> bool {
    let off = off_word(param);
    let value = word.strip_prefix(param.name).and_then(|rest| rest.strip_prefix('='));
    match (&mut param.field, value) {
        (Field::Flag(flag, _), _) if word == param.name || word == off => **flag = word != off,
        (Field::Flag(..), _) | (_, None) => return false,
        (field, Some(value)) => return assign(field, value),
    }
    true
}

fn assign(field: &mut Field, value: &str) -> bool {
    match (field, value) {
        (Field::Flag(flag, _), "" | "1" | "true") => **flag = true,
        (Field::Flag(flag, _), "0" | "false") => **flag = false,
        (Field::Flag(..), _) | (Field::Text(_), "") => return false,
        (Field::Number(number), _) => return value.parse().map(|new| **number = new).is_ok(),
        (Field::Text(text), _) => value.clone_into(text),
    }
    true
}

/// Sets the parameters that have `-geppasses-NAME` options on the command line.
pub fn read_options(params: &mut [Param]) -> Result<(), String> {
    for param in params.iter_mut().filter(|param| param.option.is_some()) {
        let option = option_name(param.name);
        for value in option_values(&option) {
            if !assign(&mut param.field, &value) {
                let wanted = match param.field {
                    Field::Flag(..) => "true or false",
                    Field::Number(_) => "a whole number from 0 to 4294967295",
                    Field::Text(_) => "a value",
                };
                return Err(format!("-{option} takes {wanted}, not '{value}'"));
            }
        }
    }
    Ok(())
}

/// The text that sets `params`, leaving out those that are as in `defaults`.
pub fn print(params: &[Param], defaults: &[Param]) -> String {
    let pairs = params.iter().map(word).zip(defaults.iter().map(word));
    let words: Vec<_> =
        pairs.filter(|(word, default)| word != default).map(|pair| pair.0).collect();
    if words.is_empty() { String::new() } else { format!("<{}>", words.join(";")) }
}

fn word(param: &Param) -> String {
    match &param.field {
        Field::Flag(true, _) => param.name.into(),
        Field::Flag(false, _) => off_word(param),
        Field::Number(number) => format!("{}={number}", param.name),
        Field::Text(text) => format!("{}={text}", param.name),
    }
}

fn off_word(param: &Param) -> String {
    match param.field {
        Field::Flag(_, Some(off)) => off.into(),
        _ => format!("no-{}", param.name),
    }
}

fn syntax(param: &Param) -> String {
    match param.field {
        Field::Flag(..) => format!("{}, {}", param.name, off_word(param)),
        Field::Number(_) => format!("{}=NUMBER", param.name),
        Field::Text(_) => format!("{}=TEXT", param.name),
    }
}
