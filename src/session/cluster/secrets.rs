//! Keeps tokens out of messages.
//!
//! An address can be mistyped in any way, and clap, Python and Java each quote it whole, in pieces or in lower case. So
//! all that follows its host counts as secret, but for the settings that are known to be harmless.

use std::sync::LazyLock;

use fancy_regex::Regex;
use itertools::Itertools;
use percent_encoding::percent_decode_str;

const HIDDEN: &str = "***";
/// A shorter piece of a token is hidden only where it stands alone, since it is part of many words.
const LONG_PIECE: usize = 4;

/// One that has more than a host and a port.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)\bsc:/[^\s"'`]*(?:token|[;@?])[^\s"'`]*"#));
/// The scheme, host and port, unless a password may stand there.
static PUBLIC_START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)^\s*(?:\w+:/+)?(?:(?![^/;]*@)(?:\[[0-9a-f:]+\]|(?:(?!token)[\w.-])*)(?::\d{1,5}\b)?)?")
});
static HARMLESS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)\b(?:use_ssl|user_id|user_agent|session_id|grpc_\w+)=[\w.-]*(?=;|$)|token"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `message` without any token from this process's arguments, its environment, or an address in the message itself.
pub(crate) fn hide_tokens(message: &str) -> String {
    let arguments = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect_vec();
    let variable = |name| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
    let texts = arguments.iter().map(String::as_str).chain([message]);
    let quoted = texts.flat_map(|text| ADDRESS.find_iter(text).flatten().map(|address| address.as_str().to_owned()));
    let addresses = given_addresses(&arguments).into_iter().chain(variable("SPARK_REMOTE")).chain(quoted);
    let secrets = addresses.map(|address| secret_part(&address)).chain(variable("SPARK_CONNECT_AUTHENTICATE_TOKEN"));
    let spellings = secrets.flat_map(|secret| [percent_decode_str(&secret).decode_utf8_lossy().into_owned(), secret]);
    let pieces = spellings.flat_map(|secret| pieces(&secret)).sorted_by_key(|piece| std::cmp::Reverse(piece.len()));
    pieces.fold(message.to_owned(), |message, piece| hide(&message, &piece))
}

/// The value of `--remote`, and any argument that looks like a stray part of an address.
fn given_addresses(arguments: &[String]) -> Vec<String> {
    let has_remote = arguments.iter().any(|argument| argument.starts_with("--remote") || argument.starts_with("sc:"));
    let mut addresses = Vec::new();
    for (before, argument) in arguments.iter().tuple_windows() {
        let value =
            argument.strip_prefix("--").and_then(|flag| flag.split_once('=')).map_or(&**argument, |(_, value)| value);
        let is_remote = before == "--remote" || argument.starts_with("--remote=");
        let is_master = before == "--master" || argument.starts_with("--master=");
        let is_stray =
            !value.contains(char::is_whitespace) && (has_remote && value.contains('=') || value.contains(';'));
        let follows_name = before.to_lowercase().trim_end_matches(['=', ':']).ends_with("token") && has_remote;
        if follows_name {
            addresses.push(format!(";{value}"));
        } else if is_remote || ((is_master || is_stray) && value.to_lowercase().contains("token")) {
            addresses.push(value.to_owned());
        }
    }
    addresses
}

fn secret_part(address: &str) -> String {
    HARMLESS.replace_all(&PUBLIC_START.replace(address, ""), ";").into_owned()
}

/// The runs of characters that no parser splits and no quoting changes.
fn pieces(secret: &str) -> Vec<String> {
    let runs = secret.split(|c: char| !c.is_alphanumeric() && !"-_.~+".contains(c));
    let runs = runs.map(|run| run.trim_matches(['-', '_', '.']));
    runs.filter(|run| !run.is_empty()).map(str::to_ascii_lowercase).collect()
}

fn hide(message: &str, piece: &str) -> String {
    let (mut safe, mut done) = (String::new(), 0);
    for (at, _) in message.to_ascii_lowercase().match_indices(piece) {
        let end = at + piece.len();
        let in_word =
            message[..at].ends_with(char::is_alphanumeric) || message[end..].starts_with(char::is_alphanumeric);
        if piece.len() >= LONG_PIECE || !in_word {
            safe.extend([&message[done..at], HIDDEN]);
            done = end;
        }
    }
    safe + &message[done..]
}
