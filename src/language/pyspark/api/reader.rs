//! `spark.read`. Its methods change it in place, and the host reads the files.

use super::types;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::{Arg, Args, Machine, names};
use crate::plan::Plan;
use crate::plan::syntax::Files;
use crate::value::Type;

impl Machine<'_> {
    pub(crate) fn reader_method(&mut self, reader: &Shared<Files>, args: Args) -> Result<Object> {
        let mut files = reader.get();
        let loads = matches!(args.name.as_str(), "load" | "csv" | "json" | "parquet" | "text");
        match args.name.as_str() {
            "table" => return self.session_call("spark", args),
            "format" => set(&mut files, "format", &args.one("source")?)?,
            "schema" => set(&mut files, "schema", &args.one("schema")?)?,
            "option" => {
                let [key, value] = args.two("key", "value")?;
                set_option(&mut files, key.text()?, &value)?;
            }
            "options" => {
                Args { keywords: Vec::new(), ..args.clone() }.none()?;
                args.keywords.iter().try_for_each(|(name, value)| set_option(&mut files, name, value))?;
            }
            _ if loads => take_arguments(&mut files, &args)?,
            _ => return Err(args.unsupported("spark.read").help("read csv, json, parquet or text")),
        }
        *reader.lock() = Files { paths: Vec::new(), ..files.clone() };
        if !loads {
            return Ok(Object::Reader(reader.clone()));
        }
        match (files.option("path").map(str::to_owned), files.paths.is_empty()) {
            (Some(path), true) => files.paths.push(path),
            (None, false) => {}
            _ => {
                return Err(Diagnostic::new("this needs its path exactly once")
                    .help("give it to load(), or as the option `path`"));
            }
        }
        self.spend(super::action::QUERY_STEPS)?;
        if let Some(given) = self.given_for(&files, &args.whole)? {
            return Ok(Object::Frame(given));
        }
        Ok(Object::Frame(Plan::scan(self.host.read(&files)?, &args.whole)))
    }
}

fn take_arguments(files: &mut Files, args: &Args) -> Result<()> {
    let parameters: Vec<&str> = names::all(&format!("DataFrameReader.{}", args.name)).collect();
    let mut bound = args.clone();
    if args.name != "load" {
        files.format = Some(args.name.clone());
    }
    // These two take any keyword as an option.
    if matches!(args.name.as_str(), "load" | "parquet") {
        for (name, value) in bound.keywords.extract_if(.., |(name, _)| !parameters.contains(&name.as_str())) {
            set_option(files, &name, &value)?;
        }
    }
    if args.name == "parquet" {
        return args.positional.iter().try_for_each(|path| path.text().map(|path| files.paths.push(path.to_owned())));
    }
    let given = parameters.iter().zip(bound.slots(&parameters)?).filter_map(|(name, value)| Some((name, value?)));
    given.filter(|(_, value)| !value.object.is_none()).try_for_each(|(name, value)| set(files, name, &value))
}

fn set(files: &mut Files, parameter: &str, value: &Arg) -> Result<()> {
    match parameter {
        "path" | "paths" if matches!(value.object, Object::Rdd(_)) => {
            return Err(Diagnostic::unsupported("reading from an RDD").help("use spark.createDataFrame"));
        }
        "path" | "paths" => {
            files.paths =
                value.one_or_many()?.iter().map(|path| path.text().map(str::to_owned)).collect::<Result<_>>()?;
        }
        "format" => files.format = Some(value.text()?.to_owned()),
        "schema" => match types::data_type(value)? {
            Type::Struct(fields) => files.schema = Some(fields),
            _ => return Err(value.wrong("a StructType, or columns such as \"id int, name string\"")),
        },
        _ => set_option(files, parameter, value)?,
    }
    Ok(())
}

fn set_option(files: &mut Files, name: &str, value: &Arg) -> Result<()> {
    files.options.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
    match &value.object {
        Object::None => {}
        Object::Bool(truth) => files.options.push((name.to_owned(), truth.to_string())),
        other => files.options.push((name.to_owned(), other.str()?)),
    }
    Ok(())
}
