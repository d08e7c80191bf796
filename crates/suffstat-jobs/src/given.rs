//! Passing optional values to builders.

/// Calls each of a builder's methods whose value was given.
macro_rules! set_given {
    ($builder:ident: $($method:ident($value:expr)),+ $(,)?) => {
        $(if let Some(value) = $value {
            $builder = $builder.$method(value);
        })+
    };
}
pub(crate) use set_given;
