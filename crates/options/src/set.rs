//! A struct of options, and the macro that declares one.

/// The tags of an option's declaration, as bits.
pub mod tags {
    /// The option decides what is shown, so runs that differ in it cannot be compared.
    pub const SCENE: u16 = 1;
    /// The option changes meshes, so commands that mesh without drawing take it too.
    pub const MESHING: u16 = 2;
    /// The value is text even when it is all digits.
    pub const TEXT: u16 = 4;
    /// The value may name a file.
    pub const FILE: u16 = 8;
    /// The option says how the scene should look, so the reference picture of `--quality` keeps it.
    pub const LOOK: u16 = 16;
    /// Few users need the option, so the help lists it apart.
    pub const RARE: u16 = 32;
    /// A world option that applies only to generated worlds. Their saves record it.
    pub const GENERATED: u16 = 64;
    /// A world option that applies only to Minecraft worlds. Their saves record it.
    pub const MINECRAFT: u16 = 128;
    /// A world option that applies only to heightmaps and elevation models. Their saves record it.
    pub const HEIGHTS: u16 = 256;
    /// An option of heights that makes a grey PNG an elevation model, with a sea and a true scale.
    pub const LANDSCAPE: u16 = 512 | HEIGHTS;
    /// A world option that applies only to meshes and point clouds, which are fitted to the grid. Their saves record it.
    pub const FITTED: u16 = 1 << 14;
    /// A world option that applies only to arrays of blocks. Their saves record it.
    pub const ARRAY: u16 = 1 << 15;
}

/// The declaration of one option: its flag, its value's syntax, its help and its default.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionHelp {
    /// The option's flag, without the dashes.
    pub name: &'static str,
    /// The placeholder for the value in the help. It is empty for a switch, and ends in `…` for a
    /// set of names.
    pub value: &'static str,
    /// The help text. It includes the default if that depends on the world or the machine.
    pub help: &'static str,
    /// Returns the default as text, if it is fixed.
    pub default: fn() -> Option<String>,
    tags: u16,
}

impl OptionHelp {
    /// The constructor for [`options!`](crate::options). `text` is the name, the placeholder and
    /// the help.
    pub const fn new(text: [&'static str; 3], default: fn() -> Option<String>, tags: u16) -> Self {
        Self { name: text[0], value: text[1], help: text[2].trim_ascii(), default, tags }
    }

    /// Whether the option has all of `tags`.
    pub fn is(&self, tags: u16) -> bool {
        self.tags & tags == tags
    }
}

/// The interface of every struct that [`options!`](crate::options) declares.
pub trait OptionSet {
    /// The declaration of each option.
    fn help(&self) -> &'static [OptionHelp];
    /// Sets an option from its name and its text. The error says what was expected.
    fn set(&mut self, name: &str, text: &str) -> Result<(), String>;
    /// The options that have a value, as text that [`Self::set`] accepts.
    fn entries(&self) -> Vec<(&'static str, String)>;

    /// Checks the values against their options' limits, which a program may have ignored.
    fn check_limits(&self) -> Result<(), String>;

    /// The [`Self::entries`] that differ from the defaults, and whose options have all of `tags`.
    fn given(&self, tags: u16) -> Vec<(&'static str, String)>
    where
        Self: Default,
    {
        let (defaults, mut entries) = (Self::default().entries(), self.entries());
        let is_tagged = |name| self.help().iter().any(|one| one.name == name && one.is(tags));
        entries.retain(|entry| is_tagged(entry.0) && !defaults.contains(entry));
        entries
    }

    /// The names of the [`Self::given`] options, except those set to the default that their help
    /// shows.
    fn chosen(&self, tags: u16) -> Vec<&'static str>
    where
        Self: Default,
    {
        let default = |name| (self.help().iter().find(|one| one.name == name)?.default)();
        let given = self.given(tags).into_iter();
        given.filter(|(name, text)| default(*name).as_ref() != Some(text)).map(|it| it.0).collect()
    }
}

/// Declares a struct with a field for each option. Each option is a doc comment, which becomes its
/// help, followed by:
///
/// `"flag" "FORM" [TAGS] field: Type = initial value, parser;`
///
/// The [parser](crate::Parser) enforces the limits. For an option whose `None` is resolved later, write `= None =>
/// default` so that the help shows that default.
#[macro_export]
macro_rules! options {
    ($(#[$meta:meta])* $visibility:vis struct $set:ident { $(
        $(#[doc = $help:literal])+ $name:literal $form:literal [$($tag:ident)*]
        $field:ident: $type:ty = $initial:expr $(=> $resolved:expr)?, $parse:expr;
    )* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        $visibility struct $set { $(
            $(#[doc = $help])+ $visibility $field: $type,
        )* }

        impl Default for $set {
            fn default() -> Self {
                Self { $($field: $initial,)* }
            }
        }

        impl $crate::OptionSet for $set {
            fn help(&self) -> &'static [$crate::OptionHelp] {
                Self::HELP
            }

            fn set(&mut self, name: &str, text: &str) -> Result<(), String> {
                match name {
                    $($name => self.$field = $crate::Parser::parse(&$parse, text)?.into(),)*
                    _ => return Err(format!("there is no option \"{name}\"")),
                }
                Ok(())
            }

            fn entries(&self) -> Vec<(&'static str, String)> {
                let all = [$($crate::Value::text(&self.$field).map(|text| ($name, text))),*];
                all.into_iter().flatten().collect()
            }

            fn check_limits(&self) -> Result<(), String> {
                $(if let Some(value) = Option::from(&self.$field) {
                    let text = || $crate::Value::text(&self.$field).unwrap_or_default();
                    let invalid = |why| format!("invalid {} {:?}: {why}", $name, text());
                    $crate::Parser::check(&$parse, value).map_err(invalid)?;
                })*
                Ok(())
            }
        }

        impl $set {
            /// The declaration of each option.
            $visibility const HELP: &[$crate::OptionHelp] = &[$($crate::OptionHelp::new(
                [$name, $form, concat!($($help),+)],
                || <$type as $crate::Value>::text(&$initial)$(.or($crate::Value::text(&$resolved)))?,
                0 $(| $crate::tags::$tag)*,
            )),*];
        }
    };
}
