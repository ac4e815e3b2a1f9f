//! The SparkSession, its builder, and the SparkConf and SparkContext around them. None has a state of its own.

use super::Row;
use crate::diagnostic::exception::ExceptionKind::AttributeError;
use crate::diagnostic::{Diagnostic, Result};
use crate::language::pyspark::exception::{raise, type_error};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::{Arg, Args, Machine};
use crate::plan::analysis::range;
use crate::plan::syntax::{Files, Query, QueryKind, global_view};

const VERSION: &str = "4.3.0";
const BUILDER: &str = "pyspark.sql.SparkSession.builder";
const CONF: &str = "pyspark.SparkConf";

/// The value of a path that is no function and no class.
pub(crate) fn constant(path: &str) -> Option<Object> {
    Some(match path {
        "pyspark.sql.Window.unboundedPreceding" => Object::Int(i64::MIN.into()),
        "pyspark.sql.Window.unboundedFollowing" => Object::Int(i64::MAX.into()),
        "pyspark.sql.Window.currentRow" => Object::Int(0),
        "spark.version" | "sc.version" | "pyspark.__version__" => Object::text(VERSION),
        "spark.sparkContext" | "spark._sc" => Object::native("sc"),
        "spark.read" => Object::Reader(Shared::new(Files::default())),
        "spark.builder" => Object::native(BUILDER),
        _ => return None,
    })
}

impl Machine<'_> {
    pub(crate) fn session_call(&mut self, owner: &str, args: Args) -> Result<Object> {
        let path = match (owner, args.name.as_str()) {
            ("pyspark.sql", "Row") => return Row::construct(&args),
            ("pyspark.sql", "Window") => "pyspark.sql.Window",
            ("pyspark.sql", "SparkSession" | "SQLContext" | "HiveContext")
            | ("pyspark.sql.SparkSession" | "spark", "getActiveSession" | "active")
            | (BUILDER, "getOrCreate" | "create") => "spark",
            ("pyspark.sql.SparkSession", "Builder")
            | (BUILDER, "master" | "appName" | "enableHiveSupport" | "remote") => BUILDER,
            ("pyspark", "SparkConf") | (CONF, "setMaster" | "setAppName") | ("sc", "getConf") => CONF,
            ("pyspark", "SparkContext") | ("pyspark.SparkContext" | "sc", "getOrCreate") => "sc",
            (BUILDER, "config") | (CONF, "set" | "setAll") => self.configure(&args).map(|()| owner)?,
            (BUILDER, name) => {
                let error = raise(AttributeError, format!("the builder has no method `{name}`"));
                return Err(error.suggest(name, "methods", ["master", "appName", "config", "getOrCreate"]));
            }
            ("pyspark.sql.SparkSession", "builder") => {
                return Err(type_error("'Builder' object is not callable").help("write builder without parentheses"));
            }
            _ => return self.session_method(owner, &args),
        };
        Ok(Object::native(path))
    }

    fn session_method(&mut self, owner: &str, args: &Args) -> Result<Object> {
        let table =
            |name: &Arg| self.analyzer().query(&Query::new(QueryKind::Table(name.text()?.to_owned()), &name.span));
        match (owner, args.name.as_str()) {
            ("spark", "createDataFrame") => {
                let ([data], [schema, ..]) = args.bind(["data"], ["schema", "samplingRatio", "verifySchema"])?;
                let made = self.create(&data, schema, &args.span)?;
                self.frame_or_given(made, &args.whole)
            }
            ("spark", "range") => {
                let ([start], [end, step, _]) = args.bind(["start"], ["end", "step", "numPartitions"])?;
                let (start, end) = match end {
                    Some(end) => (start.int()?, end.int()?),
                    None => (0, start.int()?),
                };
                range(start, end, step.map_or(Ok(1), |step| step.int())?, &args.span).map(Object::Frame)
            }
            ("spark", "sql") => {
                self.spend(super::action::QUERY_STEPS)?;
                self.sql(args).map(Object::Frame)
            }
            ("spark", "table") => table(&args.one("tableName")?).map(Object::Frame),
            ("spark.conf", "set") => self.configure(args).map(|()| Object::None),
            ("spark.conf" | CONF, "get") => {
                let ([key], [default]) = args.bind(["key"], ["default"])?;
                let value = self.host.config(key.text()?).map(Object::text).or(default.map(|default| default.object));
                value.ok_or_else(|| Diagnostic::unsupported("reading a setting that the program has not set"))
            }
            ("spark.catalog", "dropTempView") => Ok(Object::Bool(self.host.drop_table(args.one("viewName")?.text()?))),
            ("spark.catalog", "dropGlobalTempView") => {
                Ok(Object::Bool(self.host.drop_table(&global_view(args.one("viewName")?.text()?))))
            }
            ("spark.catalog", "tableExists") => {
                Ok(Object::Bool(self.host.look_up(args.one("tableName")?.text()?)?.is_some()))
            }
            ("spark" | "sc", "stop") | ("sc", "setLogLevel" | "setCheckpointDir") | ("spark.catalog", "clearCache") => {
                Ok(Object::None)
            }
            ("spark.catalog", method @ ("cacheTable" | "uncacheTable")) => {
                let ([name], [_]) = args.bind(["tableName"], ["storageLevel"])?;
                let table = table(&name)?;
                self.host.cache(&table, method == "cacheTable");
                Ok(Object::None)
            }
            ("sc", "parallelize") => Ok(Object::Rdd(args.bind(["c"], ["numSlices"])?.0[0].objects()?.into())),
            ("spark.readStream", _) | ("sc", "textFile") => {
                Err(args.unsupported(owner).help("use spark.read, which gives a DataFrame"))
            }
            ("spark.udf", "register") => self.register_udf(args),
            _ => Err(args.unsupported(owner)),
        }
    }

    /// Takes a key and a value, a dict or a list of pairs. A SparkConf has set its values already.
    fn configure(&mut self, args: &Args) -> Result<()> {
        let ([], [key, value, _, map]) = args.bind([], ["key", "value", "conf", "map"])?;
        let pairs: Vec<(Arg, Arg)> = match (key, value, map) {
            (Some(key), Some(value), _) => vec![(key, value)],
            (.., Some(map)) => map.pairs()?,
            (Some(list), ..) if list.is_collection() => {
                list.part(crate::language::pyspark::stdlib::collection::dict_of(&list)?).pairs()?
            }
            _ => Vec::new(),
        };
        for (key, value) in pairs {
            let text = if let Object::Bool(truth) = value.object { truth.to_string() } else { value.object.str()? };
            self.host.set_config(key.text()?, &text)?;
        }
        Ok(())
    }
}
