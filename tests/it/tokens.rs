//! No message holds a token. No server is contacted: a script stands in for Python.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::BINARY;

/// Fails as badly as Python could: it prints the request, in lower case too, and the environment's secrets.
const PYTHON: &str = r#"#!/bin/sh
read -r request
echo "$request $SPARK_REMOTE $SPARK_CONNECT_AUTHENTICATE_TOKEN" >&2
echo "$request" | tr A-Z a-z >&2
"#;

fn failure(arguments: &[&str], environment: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let python = folder.path().join("python");
    std::fs::write(&python, PYTHON).unwrap();
    std::fs::set_permissions(&python, std::fs::Permissions::from_mode(0o700)).unwrap();
    let mut command = Command::new(BINARY);
    let output =
        command.args(arguments).envs(environment.iter().copied()).env("PYSPARK_PYTHON", python).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!output.status.success() && text.contains("error"), "{text}");
    assert!(!["s3cr", "et42"].iter().any(|part| text.to_lowercase().contains(part)), "{arguments:?}: {text}");
    text
}

#[test]
fn a_token_is_hidden_however_the_address_is_mistyped() {
    for address in [
        "127.0.0.1:15002/;token=S3crEt42",
        "SC://127.0.0.1/;TOKEN=S3crEt42",
        "https://127.0.0.1/?access_token=S3crEt42&x=1",
        "sc://127.0.0.1;token=S3crEt42",
        "sc://127.0.0.1:15002,Token:S3crEt42",
        "sc://me:S3crEt42@127.0.0.1",
        "sc://127.0.0.1/token=S3crEt42",
        "sc://127.0.0.1/;tokn=S3cr/Et42==;use_ssl=true",
        "sc://127.0.0.1/;token S3cr%45t42",
        "token=S3crEt42",
    ] {
        failure(&["run", "-e", "SELECT 1", "--remote", address], &[]);
        failure(&["run", "-e", "SELECT 1", &format!("--remote={address}")], &[]);
    }
}

#[test]
fn a_token_in_another_place_is_hidden_too() {
    let address = "sc://127.0.0.1/;token=S3crEt42";
    failure(&[address], &[]);
    failure(&["run", address], &[]);
    failure(&["run", "-e", "SELECT 1", "--master", address], &[]);
    failure(&["run", "-e", "SELECT 1", "--engine", address], &[]);
    failure(&["run", "-e", "SELECT 1", "--remote", "sc://127.0.0.1/", "token=S3crEt42"], &[]);
    failure(&["run", "-e", &format!("SparkSession.builder.remote('{address}').oops(")], &[]);
    let start = ["run", "-e", "SELECT 1", "--remote", "sc://127.0.0.1"];
    failure(&start, &[("SPARK_REMOTE", address)]);
    failure(&start, &[("SPARK_CONNECT_AUTHENTICATE_TOKEN", "S3crEt42")]);
}

#[test]
fn the_rest_of_a_message_stays() {
    assert!(
        failure(&["run", "-e", "1", "--remote", "127.0.0.1:7/;token=S3crEt42"], &[]).contains("127.0.0.1:7/;token=***")
    );
    assert!(failure(&["run", "-e", "SELECT 'sc://host:port', report"], &[]).contains("'sc://host:port', report"));
    assert!(failure(&["run", "-e", "SELECT token FROM nowhere WHERE token=12345"], &[]).contains("token=12345"));
}
