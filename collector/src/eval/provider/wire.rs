//! What both APIs give back beside an answer.

use std::ops::Add;

use serde::Serialize;

/// Tokens as the provider counted them.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(in crate::eval) struct Tokens {
    pub(in crate::eval) input: u64,
    pub(in crate::eval) output: u64,
}

impl Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { input: self.input.saturating_add(other.input), output: self.output.saturating_add(other.output) }
    }
}

/// Why a successful response holds no answer to judge.
pub(super) enum Unusable {
    /// The provider's safety filter stepped in.
    Filtered,
    /// A limit on tokens ended the answer before it was whole.
    CutShort,
    /// It is not of this API.
    Foreign,
}
