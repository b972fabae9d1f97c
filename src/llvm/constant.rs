//! Reading and making constants. Integers are exact at any width.

use inkwell::llvm_sys::core::*;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::handle::raw_array;
use super::{Type, Value};

#[cxx::bridge(namespace = "gp")]
mod ffi {
    unsafe extern "C++" {
        include!("constant.h");
        type Value = crate::llvm::Value;
        type Type = crate::llvm::Type;

        fn constant_words(value: Value, bits: &mut u32) -> &'static [u64];
        fn constant_from_words(ty: Type, words: &[u64]) -> Value;
    }
}

/// The integer readers give `None` for all but a scalar integer constant that fits.
impl Value {
    /// The words of a scalar integer constant, lowest first, and its width.
    fn words(self) -> Option<(&'static [u64], u32)> {
        let mut bits = 0;
        let words = ffi::constant_words(self, &mut bits);
        (bits != 0).then_some((words, bits))
    }

    /// Read as signed, so `i1 true` is -1.
    pub fn as_i64(self) -> Option<i64> {
        match self.words()? {
            (&[word], bits) => Some((word << (64 - bits)) as i64 >> (64 - bits)),
            _ => self.as_signed()?.to_i64(),
        }
    }

    pub fn as_u64(self) -> Option<u64> {
        let (&lowest, rest) = self.words()?.0.split_first()?;
        rest.iter().all(|&word| word == 0).then_some(lowest)
    }

    /// Read as signed.
    pub fn as_i128(self) -> Option<i128> {
        self.as_i64().map(i128::from).or_else(|| self.as_signed()?.to_i128())
    }

    pub fn as_unsigned(self) -> Option<BigUint> {
        let halves = self.words()?.0.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
        Some(BigUint::new(halves.collect()))
    }

    pub fn as_signed(self) -> Option<BigInt> {
        let (unsigned, bits) = (BigInt::from(self.as_unsigned()?), self.words()?.1);
        let is_negative = unsigned.bit(u64::from(bits) - 1);
        Some(if is_negative { unsigned - (BigInt::from(1) << bits) } else { unsigned })
    }

    /// A scalar floating-point constant that a `double` holds exactly.
    pub fn as_f64(self) -> Option<f64> {
        if unsafe { LLVMIsAConstantFP(self.raw()) }.is_null() || !self.ty().is_float() {
            return None;
        }
        let mut is_inexact = 0;
        let number = unsafe { LLVMConstRealGetDouble(self.raw(), &mut is_inexact) };
        (is_inexact == 0).then_some(number)
    }

    /// Globals and constant expressions count.
    pub fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.raw()) != 0 }
    }

    /// Whether it is a constant of any type with no bit set.
    pub fn is_zero(self) -> bool {
        unsafe { LLVMIsNull(self.raw()) != 0 }
    }

    pub fn is_undef_or_poison(self) -> bool {
        unsafe { LLVMIsUndef(self.raw()) != 0 }
    }

    pub fn is_poison(self) -> bool {
        unsafe { LLVMIsPoison(self.raw()) != 0 }
    }

    /// A vector of constant lanes, all of one type.
    pub fn constant_vector(lanes: &[Value]) -> Value {
        assert!(lanes[0].ty().can_be_lane());
        assert!(lanes.iter().all(|lane| lane.is_constant() && lane.ty() == lanes[0].ty()));
        Value::from_raw(unsafe { LLVMConstVector(raw_array(lanes), lanes.len() as u32) })
    }
}

/// For a vector type, these fill every lane.
impl Type {
    /// `number`, wrapped to this integer type's width.
    #[track_caller]
    pub fn int(self, number: impl Into<i128>) -> Value {
        let number = number.into();
        match self.lane_bits() {
            ..=128 => ffi::constant_from_words(self, &[number as u64, (number >> 64) as u64]),
            _ => self.big_int(&number.into()),
        }
    }

    /// `number`, wrapped to this integer type's width.
    #[track_caller]
    pub fn big_int(self, number: &BigInt) -> Value {
        let wrapped: BigInt = number & ((BigInt::from(1) << self.lane_bits()) - 1);
        let words: Vec<u64> = wrapped.iter_u64_digits().chain([0]).collect();
        ffi::constant_from_words(self, &words)
    }

    #[track_caller]
    fn lane_bits(self) -> u32 {
        self.int_bits().or_else(|| self.scalar().int_bits()).expect("not an integer type")
    }

    /// `number`, rounded to this floating-point type.
    pub fn float(self, number: f64) -> Value {
        assert!(self.scalar().is_float());
        Value::from_raw(unsafe { LLVMConstReal(self.raw(), number) })
    }

    pub fn zero(self) -> Value {
        Value::from_raw(unsafe { LLVMConstNull(self.raw()) })
    }

    pub fn undef(self) -> Value {
        Value::from_raw(unsafe { LLVMGetUndef(self.raw()) })
    }

    pub fn poison(self) -> Value {
        Value::from_raw(unsafe { LLVMGetPoison(self.raw()) })
    }
}
