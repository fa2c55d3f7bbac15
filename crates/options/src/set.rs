//! A struct of options, and the macro that declares one.

/// What a declaration can say of an option.
pub mod tags {
    /// It decides what is shown, so runs that differ in it cannot be compared.
    pub const SCENE: u8 = 1;
    /// It changes meshes, so commands that mesh without drawing take it too.
    pub const MESHING: u8 = 2;
    /// Its value is text even when it is all digits.
    pub const TEXT: u8 = 4;
    /// Its value may name a file.
    pub const FILE: u8 = 8;
    /// It says how the scene should look, and not how to get there, so a reference keeps it.
    pub const LOOK: u8 = 16;
    /// Few need it, so the help lists it apart.
    pub const RARE: u8 = 32;
}

/// How one option is typed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionHelp {
    /// Its flag, without the dashes.
    pub name: &'static str,
    /// The form of its value. It is empty for a switch, and ends in `…` for a set of names.
    pub value: &'static str,
    /// What it means, with its default if that depends on the world or the machine.
    pub help: &'static str,
    /// Its default as text, if that is always the same.
    pub default: fn() -> Option<String>,
    tags: u8,
}

impl OptionHelp {
    #[doc(hidden)]
    pub const fn new(text: [&'static str; 3], default: fn() -> Option<String>, tags: u8) -> Self {
        Self { name: text[0], value: text[1], help: text[2].trim_ascii(), default, tags }
    }

    /// Whether it has all of `tags`.
    #[doc(hidden)]
    pub fn is(&self, tags: u8) -> bool {
        self.tags & tags == tags
    }
}

/// A struct that [`options!`](crate::options) declared, whichever it is.
pub trait OptionSet {
    /// How each of its options is typed.
    fn help(&self) -> &'static [OptionHelp];
    /// Sets an option from its name and its text. The error says what was expected.
    fn set(&mut self, name: &str, text: &str) -> Result<(), String>;
    /// The options that have a value, as text that [`Self::set`] takes back.
    fn entries(&self) -> Vec<(&'static str, String)>;
}

/// Declares a struct with a field for each option. The doc comment is the option's help, and then:
///
/// `"flag" "FORM" [TAGS] field: Type = initial value, parser;`
///
/// The parser holds the limits. If a `None` is resolved later, `= None => default` gives the help
/// the value that it becomes.
///
/// `, or field: Option<Type> = parser` after that adds a hidden field for what the type of a
/// released one cannot say. It is parsed from the same text, and has the last word if it is `Some`.
#[macro_export]
macro_rules! options {
    ($(#[$meta:meta])* $visibility:vis struct $set:ident { $(
        $(#[doc = $help:literal])+ $name:literal $form:literal [$($tag:ident)*]
        $field:ident: $type:ty = $initial:expr $(=> $resolved:expr)?, $parse:expr
        $(, or $other:ident: $other_type:ty = $other_parse:expr)?;
    )* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        $visibility struct $set { $(
            $(#[doc = $help])+ $visibility $field: $type,
            $(#[doc(hidden)] $visibility $other: $other_type,)?
        )* }

        impl Default for $set {
            fn default() -> Self {
                Self { $($field: $initial, $($other: None,)?)* }
            }
        }

        impl $crate::OptionSet for $set {
            fn help(&self) -> &'static [$crate::OptionHelp] {
                Self::HELP
            }

            fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
                match name {
                    $($name => {
                        self.$field = $parse(text)?.into();
                        $(self.$other = $other_parse(text);)?
                    })*
                    _ => return Err(format!("there is no option \"{name}\"")),
                }
                Ok(())
            }

            fn entries(&self) -> Vec<(&'static str, String)> {
                let all = [$(
                    None$(.or($crate::Value::text(&self.$other)))?
                        .or($crate::Value::text(&self.$field))
                        .map(|text| ($name, text))
                ),*];
                all.into_iter().flatten().collect()
            }
        }

        impl $set {
            /// How each option is typed.
            $visibility const HELP: &[$crate::OptionHelp] = &[$($crate::OptionHelp::new(
                [$name, $form, concat!($($help),+)],
                || <$type as $crate::Value>::text(&$initial)$(.or($crate::Value::text(&$resolved)))?,
                0 $(| $crate::tags::$tag)*,
            )),*];
        }
    };
}
