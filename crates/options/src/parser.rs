//! Parsers, which read an option's value from text and hold its limits.

use std::ops::RangeInclusive;

/// Reads and checks the values of one option. An error says what was expected.
///
/// A range is a parser for the numbers in it. A function from text is a parser that accepts every
/// value of its type. A [`Form`] describes any other value that has limits.
pub trait Parser {
    /// The type of the values.
    type Value;

    /// Reads a value as a user types it.
    fn parse(&self, text: &str) -> Result<Self::Value, String>;

    /// Checks a value that a program has set.
    fn check(&self, _value: &Self::Value) -> Result<(), String> {
        Ok(())
    }
}

impl<T, F: Fn(&str) -> Result<T, String>> Parser for F {
    type Value = T;

    fn parse(&self, text: &str) -> Result<T, String> {
        self(text)
    }
}

macro_rules! range_parsers {
    ($($number:ty: $noun:literal),*) => {$(
        impl Parser for RangeInclusive<$number> {
            type Value = $number;

            fn parse(&self, text: &str) -> Result<$number, String> {
                let number = text.trim().parse().ok().filter(|number| self.contains(number));
                number.ok_or_else(|| expected($noun, self))
            }

            fn check(&self, number: &$number) -> Result<(), String> {
                if self.contains(number) { Ok(()) } else { Err(expected($noun, self)) }
            }
        }
    )*};
}

range_parsers!(f64: "number", u32: "whole number");

fn expected(noun: &str, range: &RangeInclusive<impl std::fmt::Display>) -> String {
    format!("expected a {noun} from {} to {}", range.start(), range.end())
}

/// The syntax and the limits of a value.
pub struct Form<T> {
    /// Reads a value, without checking its limits.
    pub read: fn(&str) -> Option<T>,
    /// Whether a value is within the limits.
    pub accepts: fn(&T) -> bool,
    /// The error for text or a value that is not accepted.
    pub error: &'static str,
}

impl<T> Parser for Form<T> {
    type Value = T;

    fn parse(&self, text: &str) -> Result<T, String> {
        (self.read)(text).filter(self.accepts).ok_or_else(|| self.error.into())
    }

    fn check(&self, value: &T) -> Result<(), String> {
        if (self.accepts)(value) { Ok(()) } else { Err(self.error.into()) }
    }
}
