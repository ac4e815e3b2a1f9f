//! `pyspark.sql.types`, and the tree that `printSchema` prints.

use std::sync::Arc;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::language::pyspark::exception::value_error;
use crate::language::pyspark::limits::{self, Traversal};
use crate::language::pyspark::object::{Object, Shared};
use crate::language::pyspark::stdlib::repr::{boolean, quoted};
use crate::language::pyspark::{Arg, Args};
use crate::language::sql;
use crate::value::{Field, Type, Unit, decimal};

/// The types that take no arguments, each with its class and its name in `printSchema`.
const SIMPLE: [(Type, &str, &str); 12] = [
    (Type::Void, "NullType", "void"),
    (Type::Boolean, "BooleanType", "boolean"),
    (Type::TinyInt, "ByteType", "byte"),
    (Type::SmallInt, "ShortType", "short"),
    (Type::Int, "IntegerType", "integer"),
    (Type::BigInt, "LongType", "long"),
    (Type::Float, "FloatType", "float"),
    (Type::Double, "DoubleType", "double"),
    (Type::String, "StringType", "string"),
    (Type::Date, "DateType", "date"),
    (Type::Timestamp, "TimestampType", "timestamp"),
    (Type::TimestampNtz, "TimestampNTZType", "timestamp_ntz"),
];

pub(crate) fn class_name(ty: &Type) -> &'static str {
    match ty {
        Type::Decimal(..) => "DecimalType",
        Type::Array(_) => "ArrayType",
        Type::Map(_) => "MapType",
        Type::Struct(_) => "StructType",
        _ if ty.is_year_month() => "YearMonthIntervalType",
        _ => SIMPLE.into_iter().find(|(simple, ..)| simple == ty).map_or("DayTimeIntervalType", |(_, class, _)| class),
    }
}

fn type_name(ty: &Type) -> String {
    match ty {
        Type::Array(_) => "array".to_owned(),
        Type::Map(_) => "map".to_owned(),
        Type::Struct(_) => "struct".to_owned(),
        _ => SIMPLE.into_iter().find(|(simple, ..)| simple == ty).map_or(ty.to_string(), |(.., name)| name.to_owned()),
    }
}

/// Whether `ty` is an instance of the class, which may be an abstract one.
pub(crate) fn is_instance(ty: &Type, class: &str) -> bool {
    match class {
        "DataType" => true,
        "NumericType" => ty.is_numeric(),
        "IntegralType" => ty.is_integer(),
        "FractionalType" => ty.is_numeric() && !ty.is_integer(),
        _ => class_name(ty) == class,
    }
}

impl From<Type> for Object {
    fn from(ty: Type) -> Self {
        match ty {
            Type::Struct(fields) => Self::Schema(Shared::new(fields.to_vec())),
            other => Self::Type(other),
        }
    }
}

pub(crate) fn as_type(object: &Object) -> Option<Type> {
    match object {
        Object::Type(ty) => Some(ty.clone()),
        Object::Schema(fields) => Some(Type::Struct(fields.get().into())),
        _ => None,
    }
}

/// A `DataType`, or a string such as `decimal(8,2)` or `id int, name string`.
pub(crate) fn data_type(arg: &Arg) -> Result<Type> {
    let Some(text) = arg.object.as_text() else { return type_object(arg) };
    let source = arg.sql()?;
    sql::parse_type(&source).or_else(|error| {
        let may_be_fields = text.trim().contains([' ', ':']) && !error.unsupported;
        let fields = sql::parse_fields(&source).map_err(|own| if may_be_fields { own } else { error })?;
        Ok(Type::Struct(fields.into()))
    })
}

/// `StructType.add` reads a string by the names in `printSchema`, and not as SQL.
fn added_type(arg: &Arg) -> Result<Type> {
    let ty = data_type(arg)?;
    match arg.object.as_text() {
        Some(text) if SIMPLE.iter().any(|(simple, _, name)| *simple == ty && *name != text && !text.contains('(')) => {
            Err(value_error(format!("`add` does not know the type `{text}`"))
                .at(&arg.span)
                .help(format!("write \"{}\", or {}", type_name(&ty), repr(&ty)))
                .kind(ErrorKind::UnreadableType))
        }
        _ => Ok(ty),
    }
}

fn type_object(arg: &Arg) -> Result<Type> {
    fn size(ty: &Type, walk: &mut Traversal) -> Result<usize> {
        ty.parts().iter().map(|field| walk.visit(|walk| Ok(1 + size(&field.ty, walk)?))).sum()
    }
    let ty = as_type(&arg.object).ok_or_else(|| arg.wrong("a DataType, such as IntegerType()"))?;
    limits::COLUMNS.check(size(&ty, &mut Traversal::default())?).map(|()| ty)
}

fn nullable(arg: Option<Arg>) -> Result<bool> {
    arg.map_or(Ok(true), |arg| arg.object.truth())
}

fn field_object(arg: &Arg) -> Result<Field> {
    if let Object::Field(field) = &arg.object { Ok(Field::clone(field)) } else { Err(arg.wrong("a StructField")) }
}

pub(crate) fn construct(args: &Args) -> Result<Object> {
    if let Some((ty, ..)) = SIMPLE.into_iter().find(|(_, class, _)| *class == args.name) {
        return args.none().map(|()| ty.into());
    }
    Ok(match args.name.as_str() {
        "DecimalType" => {
            let ([], [precision, scale]) = args.bind([], ["precision", "scale"])?;
            let (precision, scale) =
                (precision.map_or(Ok(10), |arg| arg.int())?, scale.map_or(Ok(0), |arg| arg.int())?);
            if !(1..=decimal::MAX_PRECISION.into()).contains(&precision) || !(0..=precision).contains(&scale) {
                return Err(value_error(format!("there is no DecimalType({precision}, {scale})"))
                    .help("the precision runs from 1 to 38, and the scale from 0 to the precision"));
            }
            Type::Decimal(precision as u8, scale as u8).into()
        }
        "ArrayType" => {
            let ([element], [contains_null]) = args.bind(["elementType"], ["containsNull"])?;
            Type::array(type_object(&element)?, nullable(contains_null)?).into()
        }
        "MapType" => {
            let ([key, value], [contains_null]) = args.bind(["keyType", "valueType"], ["valueContainsNull"])?;
            Type::map(type_object(&key)?, type_object(&value)?, nullable(contains_null)?).into()
        }
        "StructField" => {
            let ([name, ty], [may_be_null, _]) = args.bind(["name", "dataType"], ["nullable", "metadata"])?;
            let nullable = nullable(may_be_null)?;
            Object::Field(Arc::new(Field { nullable, ..Field::new(name.text()?, type_object(&ty)?) }))
        }
        "StructType" => {
            let fields = args.optional("fields")?.map_or(Ok(Vec::new()), |fields| fields.items())?;
            Object::Schema(Shared::new(fields.iter().map(field_object).collect::<Result<_>>()?))
        }
        "DayTimeIntervalType" if args.none().is_ok() => Type::DAY_TIME.into(),
        other => return Err(Diagnostic::unsupported(format!("`{other}`"))),
    })
}

pub(crate) fn property(object: &Object, name: &str) -> Option<Object> {
    Some(match (object, name) {
        (Object::Schema(_), "fields") => Object::list(object.items().ok()?),
        (Object::Schema(fields), "names") => Object::list(fields.lock().iter().map(|field| Object::text(&field.name))),
        (Object::Field(field), "name") => Object::text(&field.name),
        (Object::Field(field), "dataType") => field.ty.clone().into(),
        (Object::Field(field), "nullable") | (Object::Type(Type::Array(field)), "containsNull") => {
            Object::Bool(field.nullable)
        }
        (Object::Type(Type::Array(element)), "elementType") => element.ty.clone().into(),
        (Object::Type(Type::Map(entry)), "keyType") => entry[0].ty.clone().into(),
        (Object::Type(Type::Map(entry)), "valueType") => entry[1].ty.clone().into(),
        (Object::Type(Type::Decimal(precision, _)), "precision") => Object::Int((*precision).into()),
        (Object::Type(Type::Decimal(_, scale)), "scale") => Object::Int((*scale).into()),
        _ => return None,
    })
}

pub(crate) fn method(object: &Object, args: &Args) -> Result<Object> {
    Ok(match (object, as_type(object), args.name.as_str()) {
        (Object::Schema(fields), _, "add") => {
            let ([field], [ty, may_be_null, _]) = args.bind(["field"], ["data_type", "nullable", "metadata"])?;
            let field = match ty {
                Some(ty) => Field { nullable: nullable(may_be_null)?, ..Field::new(field.text()?, added_type(&ty)?) },
                None => field_object(&field)?,
            };
            limits::COLUMNS.check(fields.lock().len())?;
            fields.lock().push(field);
            object.clone()
        }
        (_, _, "fieldNames") if let Some(names) = property(object, "names") => names,
        (Object::Schema(fields), _, "treeString") => Object::text(tree(&fields.get(), usize::MAX)),
        (Object::Field(field), _, "simpleString") => Object::text(format!("{}:{}", field.name, field.ty)),
        (_, Some(ty), "simpleString") => Object::text(ty.to_string()),
        (_, Some(ty), "typeName") if !ty.is_interval() => {
            Object::text(type_name(&ty).split('(').next().unwrap_or_default())
        }
        _ => return Err(args.unsupported(object.type_name())),
    })
}

pub(crate) fn repr(ty: &Type) -> String {
    let place = |unit: &Unit| *unit as u8 - if ty.is_year_month() { 0 } else { Unit::Day as u8 };
    let arguments = match ty {
        Type::Decimal(precision, scale) => format!("{precision},{scale}"),
        Type::Interval(first, last) => format!("{}, {}", place(first), place(last)),
        Type::Array(element) => format!("{}, {}", repr(&element.ty), boolean(element.nullable)),
        Type::Map(entry) => format!("{}, {}, {}", repr(&entry[0].ty), repr(&entry[1].ty), boolean(entry[1].nullable)),
        Type::Struct(fields) => format!("[{}]", fields.iter().map(field_repr).join(", ")),
        _ => String::new(),
    };
    format!("{}({arguments})", class_name(ty))
}

pub(crate) fn field_repr(field: &Field) -> String {
    format!("StructField({}, {}, {})", quoted(&field.name), repr(&field.ty), boolean(field.nullable))
}

/// The schema as a tree, down to `levels` levels.
pub(crate) fn tree(fields: &[Field], levels: usize) -> String {
    fn lines(parent: &Type, depth: usize, levels: usize) -> String {
        let line = |field: &Field| {
            let flag = match parent {
                Type::Map(_) if field.name == "key" => String::new(),
                Type::Map(_) => format!(" (valueContainsNull = {})", field.nullable),
                Type::Array(_) => format!(" (containsNull = {})", field.nullable),
                _ => format!(" (nullable = {})", field.nullable),
            };
            let below = if depth + 1 < levels { lines(&field.ty, depth + 1, levels) } else { String::new() };
            format!("{} |-- {}: {}{flag}\n{below}", " |   ".repeat(depth), field.name, type_name(&field.ty))
        };
        parent.parts().iter().map(line).collect()
    }
    format!("root\n{}", lines(&Type::Struct(fields.into()), 0, levels))
}
