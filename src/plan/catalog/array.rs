//! Arrays and structs.

use super::signature::*;
use crate::diagnostic::Result;
use crate::plan::{ExprKind, naming};
use crate::value::{Field, Type};

catalog! { ArrayFunction in Array;
    /// An array of the arguments.
    Array "array" (cols: ANY.repeated()) -> array, Never;
    /// A struct of the arguments, under their names.
    Struct "struct" (cols: ANY.repeated()) -> named_fields, Never;
}

fn array(typing: &mut Typing) -> Result<Type> {
    Ok(Type::array(common(typing)?, typing.call.args.iter().any(|arg| arg.nullable)))
}

fn named_fields(typing: &mut Typing) -> Result<Type> {
    let fields = typing.call.args.iter().enumerate().map(|(at, arg)| {
        let named = matches!(*arg.kind, ExprKind::Column(_) | ExprKind::Alias { .. } | ExprKind::Field(..));
        let name = if named { naming::column_name(arg) } else { format!("col{}", at + 1) };
        Field { name, ty: arg.ty.clone(), nullable: arg.nullable }
    });
    Ok(Type::Struct(fields.collect()))
}
