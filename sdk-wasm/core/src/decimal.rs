//! Arithmetic on numbers as they were written in JSON, where 19.99 is a multiple of 0.01.

use crate::Verdict;

/// From here up every `f64` is whole, and adding it to a smaller one rounds that.
const ALL_WHOLE: f64 = 4_503_599_627_370_496.0;
/// Below this an `f64` keeps every decimal digit.
const EXACT: f64 = 1e15;

fn round(positive: f64) -> f64 {
    if positive < ALL_WHOLE { positive + ALL_WHOLE - ALL_WHOLE } else { positive }
}

pub(crate) fn is_whole(number: f64) -> bool {
    round(number.abs()) == number.abs()
}

/// Scales both numbers by ten until the step is whole, and then divides exactly.
pub(crate) fn is_multiple(number: f64, step: f64) -> Verdict {
    let number = number.abs();
    let mut scale = 1.0;
    while step > 0.0 && scale < EXACT && number * scale < EXACT {
        let whole_step = round(step * scale);
        if whole_step / scale == step {
            let whole = round(number * scale);
            let divides = round(whole / whole_step) * whole_step == whole;
            return (whole / scale == number && divides).into();
        }
        scale *= 10.0;
    }
    Verdict::Unsure
}
