//! Spark's hash functions, which decide the task that gets a row.

use bigdecimal::num_bigint::BigInt;

use super::{Type, Value};

pub(crate) const SEED: u64 = 42;

/// `hash(...)`: Murmur3, folded over the values. NULL leaves the seed as it is.
pub(crate) fn murmur3(value: &Value, ty: &Type, seed: u64) -> u64 {
    fold(value, ty, seed, &|bytes, seed| murmur3_bytes(bytes, seed as u32).into())
}

/// `xxhash64(...)`.
pub(crate) fn xxhash64(value: &Value, ty: &Type, seed: u64) -> u64 {
    fold(value, ty, seed, &|bytes, seed| twox_hash::XxHash64::oneshot(seed, bytes))
}

fn fold(value: &Value, ty: &Type, seed: u64, hash: &dyn Fn(&[u8], u64) -> u64) -> u64 {
    match (value, ty) {
        (Value::Null, _) => seed,
        (Value::Bool(truth), _) => hash(&i32::from(*truth).to_le_bytes(), seed),
        (Value::Int(number), _) if ty.bits() <= 32 => hash(&(*number as i32).to_le_bytes(), seed),
        (Value::Int(number), _) => hash(&number.to_le_bytes(), seed),
        (Value::Double(number), _) => {
            // Adding zero turns -0.0 into 0.0.
            let number = if number.is_nan() { f64::NAN } else { number + 0.0 };
            if *ty == Type::Float {
                hash(&(number as f32).to_le_bytes(), seed)
            } else {
                hash(&number.to_le_bytes(), seed)
            }
        }
        (Value::Decimal(digits), Type::Decimal(..=18, _)) => hash(&(*digits as i64).to_le_bytes(), seed),
        (Value::Decimal(digits), _) => hash(&BigInt::from(*digits).to_signed_bytes_be(), seed),
        (Value::Text(text), _) => hash(text.as_bytes(), seed),
        (Value::List(items), Type::Struct(fields)) => {
            items.iter().zip(fields.iter()).fold(seed, |seed, (item, field)| fold(item, &field.ty, seed, hash))
        }
        (Value::List(items), _) => {
            items.iter().fold(seed, |seed, item| fold(item, ty.element().map_or(ty, |element| &element.ty), seed, hash))
        }
    }
}

/// Spark mixes each byte of the tail as a word of its own, so no standard Murmur3 gives its results.
fn murmur3_bytes(bytes: &[u8], seed: u32) -> u32 {
    let (words, tail) = bytes.as_chunks::<4>();
    let words = words.iter().map(|word| u32::from_le_bytes(*word)).chain(tail.iter().map(|byte| *byte as i8 as u32));
    let mut hash = words.fold(seed, |hash, word| {
        let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    }) ^ bytes.len() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}
