//! Makes a new input of old ones. Text changes a token at a time, so that much of it still parses.

use fastrand::Rng;

const NUMBERS: [&str; 18] = [
    "0",
    "1",
    "-1",
    "2",
    "38",
    "39",
    "255",
    "2147483647",
    "-2147483648",
    "9223372036854775807",
    "-9223372036854775808",
    "99999999999999999999999999999999999999",
    "0.0",
    "-0.5",
    "1e308",
    "1e-320",
    "NULL",
    "None",
];
const TEXTS: [&str; 14] = [
    "''",
    "' '",
    "'é漢😀'",
    "'\\\\'",
    "'%'",
    "'*'",
    "'('",
    "'NaN'",
    "'a.b'",
    "'`'",
    "'0001-01-01'",
    "'9999-12-31 23:59:59.999999'",
    "'+262142-12-31'",
    "'\u{1b}[2J'",
];

#[derive(PartialEq)]
enum Class {
    Number,
    Word,
    Text,
    Space,
    Sign,
}

fn class(token: &str) -> Class {
    match token.chars().next().unwrap_or(' ') {
        '0'..='9' => Class::Number,
        '\'' | '"' if token.len() > 1 => Class::Text,
        c if c.is_alphabetic() || c == '_' => Class::Word,
        c if c.is_whitespace() => Class::Space,
        _ => Class::Sign,
    }
}

/// A quoted text with a space in it is taken apart, since it is likely SQL.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = match first {
            '\'' | '"' => text[1..]
                .split_once(first)
                .filter(|(inner, _)| !inner.contains(' '))
                .map_or(1, |(inner, _)| inner.len() + 2),
            _ => text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()).max(first.len_utf8()),
        };
        tokens.push(&text[..length]);
        text = &text[length..];
    }
    tokens
}

/// The end of the token at `start`, with the brackets that follow it: a whole call, if it begins one.
fn operand_end(tokens: &[&str], start: usize) -> usize {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(start) {
        depth += i32::from(["(", "["].contains(token)) - i32::from([")", "]"].contains(token));
        if depth <= 0 && tokens.get(at + 1) != Some(&"(") {
            return at + 1;
        }
    }
    tokens.len()
}

pub fn text(input: &str, donor: &str, names: &[&str], rng: &mut Rng) -> String {
    let (mut own, donor) = (tokens(input), tokens(donor));
    // A program's data comes first, and its query last.
    let place = |tokens: &[&str], rng: &mut Rng| {
        let places = (0..tokens.len()).filter(|at| class(tokens[*at]) != Class::Space).collect::<Vec<_>>();
        rng.choice(&places).max(rng.choice(&places)).copied()
    };
    let (Some(at), Some(from)) = (place(&own, rng), place(&donor, rng)) else { return donor.concat() };
    let next = |wanted: &dyn Fn(usize) -> bool| (at..own.len()).chain(0..at).find(|at| wanted(*at)).unwrap_or(at);
    let of_class = |wanted: Class| next(&|at| class(own[at]) == wanted);
    let (operand, stretch) = (of_class(Class::Word), at..own.len().min(at + rng.usize(1..6)));
    let one =
        |at: usize, choices: &[&'_ str], rng: &mut Rng| (at..at + 1, choices[rng.usize(..choices.len())].to_owned());
    let (place, new) = match rng.u8(..12) {
        0 | 1 => one(of_class(Class::Number), &NUMBERS, rng),
        2 => one(of_class(Class::Text), &TEXTS, rng),
        3 | 4 => one(next(&|at| class(own[at]) == Class::Word && own.get(at + 1) == Some(&"(")), names, rng),
        5 | 6 => {
            let source = if rng.bool() { &own } else { &donor };
            let alike = source.iter().copied().filter(|token| class(token) == class(own[at]));
            one(at, &alike.chain([own[at]]).collect::<Vec<_>>(), rng)
        }
        7 => (operand..operand_end(&own, operand), donor[from..operand_end(&donor, from)].concat()),
        8 => {
            let whole = operand..operand_end(&own, operand);
            (whole.clone(), format!("{}({})", names[rng.usize(..names.len())], own[whole].concat()))
        }
        9 => (stretch, String::new()),
        10 => (stretch.clone(), own[stretch].concat().repeat(rng.usize(2..40))),
        _ => (at..at, donor[from..donor.len().min(from + rng.usize(1..30))].concat()),
    };
    own.splice(place, [new.as_str()]);
    own.concat()
}

pub fn bytes(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    let at = rng.usize(..=bytes.len());
    let stretch = at..bytes.len().min(at + rng.usize(1..9));
    match rng.u8(..6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(stretch)),
        2 => bytes[stretch].fill(if rng.bool() { 0 } else { 0xff }),
        _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
    }
    bytes
}
