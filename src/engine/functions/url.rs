//! parse_url, for the addresses that Java reads as one would expect.

use std::sync::LazyLock;

use fancy_regex::Regex;

use crate::diagnostic::Diagnostic;
use crate::value::{Fault, Value};

/// The groups have the names of the parts that a call can ask for.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let text = |more: &str| format!(r"(?:[-A-Za-z0-9_.!~*'();:&=+$,{more}]|%[0-9A-Fa-f]{{2}})*");
    let label = "[A-Za-z0-9](?:[-A-Za-z0-9]*[A-Za-z0-9])?";
    let (user, path, rest) = (text(""), text("@/"), text("@/?"));
    let authority = format!(r"(?:(?<USERINFO>{user})@)?(?<HOST>(?:{label}\.)*(?=[A-Za-z]){label})(?::[0-9]{{1,5}})?");
    let pattern = format!(
        r"\A(?:(?<PROTOCOL>[A-Za-z][-+.A-Za-z0-9]*)://(?<AUTHORITY>{authority})(?![^/?#])|(?!//|[^/?#]*:))(?<FILE>(?<PATH>{path})(?:\?(?<QUERY>{rest}))?)(?:#(?<REF>{rest}))?\z"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) fn part(address: &str, part: &str, key: Option<&str>) -> Result<Value, Fault> {
    if key.is_some() && part != "QUERY" {
        return Ok(Value::Null);
    }
    let is_plain = |key: &str| key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let parts = ADDRESS.captures(address).ok().flatten().filter(|_| key.is_none_or(is_plain)).ok_or_else(|| {
        Diagnostic::unsupported(format!("parse_url on '{address}'"))
            .help("it reads plain keys, and addresses such as https://host.org/path?key=value; use regexp_extract")
    })?;
    let found = parts.name(part).map(|found| found.as_str());
    Ok(match key {
        Some(key) => {
            found.and_then(|query| query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')))
        }
        None => found,
    }
    .into())
}
