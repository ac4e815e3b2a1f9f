//! Modules. Any can be imported, since many programs import what they never use; a use that framewalk lacks says so.

use ruff_python_ast as ast;

use super::Machine;
use crate::diagnostic::exception::ExceptionKind::{AttributeError, ImportError, ModuleNotFoundError};
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::api::session;
use crate::language::pyspark::exception::raise;
use crate::language::pyspark::stdlib::library;
use crate::language::pyspark::{Object, names};
use crate::plan::dialect::spark;

const FUNCTIONS: &str = "pyspark.sql.functions";

/// The variable that an import sets.
pub(crate) fn bound_name(alias: &ast::Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name).split('.').next().unwrap_or_default()
}

impl Machine<'_> {
    pub(super) fn import(&mut self, import: &ast::StmtImport) -> Result<()> {
        for alias in &import.names {
            check_module(&alias.name).map_err(|error| error.at(&self.span(alias)))?;
            let path = if alias.asname.is_some() { &alias.name } else { bound_name(alias) };
            self.store(bound_name(alias), Object::native(path));
        }
        Ok(())
    }

    pub(super) fn import_from(&mut self, import: &ast::StmtImportFrom) -> Result<()> {
        let module = import.module.as_ref().ok_or_else(|| Diagnostic::unsupported("relative imports"))?;
        check_module(module).map_err(|error| error.at(&self.span(module)))?;
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                names::all(section(module)).for_each(|name| self.store(name, member(module, name)));
                self.spend(20 * names::all(section(module)).count())?;
            } else if lacks(module, &alias.name) {
                let error = raise(ImportError, format!("cannot import name '{}' from '{module}'", alias.name));
                return Err(redirect(error.at(&self.span(&alias.name)), module, &alias.name));
            } else {
                self.store(bound_name(alias), member(module, &alias.name));
            }
        }
        Ok(())
    }
}

fn check_module(path: &str) -> Result<()> {
    match path.strip_prefix("pyspark.sql.").map(|rest| rest.split('.').next().unwrap_or(rest)) {
        Some(name) if !names::has("pyspark.sql modules", name) => {
            let error = raise(ModuleNotFoundError, format!("No module named '{path}'"));
            Err(error.suggest(name, "modules", names::all("pyspark.sql modules")))
        }
        _ => Ok(()),
    }
}

/// The section of the names on record that lists the attributes of `path`.
fn section(path: &str) -> &str {
    match path {
        "spark" | "pyspark.sql.SparkSession" => "SparkSession",
        "pyspark.sql.Window" => "Window",
        "datetime" => "datetime module",
        _ => path,
    }
}

/// Whether it is certain that the real `path` has no such name. The record of a module lists what `*` imports.
fn lacks(path: &str, name: &str) -> bool {
    let complete = match section(path) {
        FUNCTIONS | "pyspark.sql" | "pyspark.sql.window" | "SparkSession" | "Window" => true,
        other => other == "pyspark.sql.types" && name.ends_with("Type"),
    };
    let elsewhere = || names::has(&format!("{path} modules"), name) || names::has(&format!("{path} others"), name);
    complete && !names::has(section(path), name) && !elsewhere() && !name.starts_with('_')
}

fn redirect(error: Diagnostic, path: &str, name: &str) -> Diagnostic {
    let home = ["pyspark.sql", FUNCTIONS, "pyspark.sql.types"].into_iter().find(|module| names::has(module, name));
    match home {
        _ if path == FUNCTIONS && names::has("Column", name) => {
            error.help(format!("`{name}` is a method of a Column, as in F.col(\"x\").{name}(...)"))
        }
        Some(home) if section(path) == path => error.help(format!("write: from {home} import {name}")),
        _ if path == FUNCTIONS && spark::find(name).is_some_and(|(_, known)| known == name) => {
            error.help(format!("it is a function of SQL only: write F.expr(\"{name}(...)\")"))
        }
        _ => {
            error.suggest(name, "names there", names::all(section(path)).chain(names::all(&format!("{path} modules"))))
        }
    }
}

/// `path.name`, for a module or anything else that is known by its path.
pub(crate) fn attribute(path: &str, name: &str) -> Result<Object> {
    let (owner, last) = path.rsplit_once('.').unwrap_or(("", path));
    if name == "__name__" {
        return Ok(Object::text(last));
    }
    let error = || raise(AttributeError, format!("`{last}` has no attribute `{name}`"));
    if owner == FUNCTIONS || owner == "pyspark.sql.Window" {
        return Err(error().help(format!("`{last}` is a function: call it first, as in {last}(...).{name}")));
    }
    if lacks(path, name) {
        return Err(redirect(error(), path, name));
    }
    Ok(member(path, name))
}

/// A member under the one path that all its spellings share.
pub(crate) fn member(owner: &str, name: &str) -> Object {
    let is_class = name.starts_with(char::is_uppercase);
    let has_home = is_class && owner.starts_with("pyspark") && !owner.contains(char::is_uppercase);
    let mut homes = ["pyspark.sql", "pyspark.sql.types", "pyspark"].into_iter();
    let owner = homes.find(|home| has_home && names::has(home, name)).unwrap_or(owner);
    let path = format!("{owner}.{name}");
    session::constant(&path).or_else(|| library::constant(&path)).unwrap_or_else(|| Object::native(&path))
}
