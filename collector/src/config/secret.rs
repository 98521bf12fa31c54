//! A setting that must not reach a log.

use std::fmt;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize, Serializer};

const HIDDEN: &str = "[secret]";

/// A string that prints as `[secret]`.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub struct Secret(String);

impl Secret {
    /// The value itself.
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// The secret that `key` holds, or else the one in the variable that `key_env` names.
    pub(super) fn from_either(
        key: &str,
        value: &Option<Self>,
        name: &Option<String>,
        variable: &impl Fn(&str) -> Option<String>,
    ) -> Result<Option<Self>> {
        match (value, name) {
            (Some(_), Some(_)) => bail!("set `{key}` or `{key}_env`, not both"),
            (_, Some(name)) => {
                let value = variable(name).map(Self::from).filter(|value| !value.expose().is_empty());
                // A secret may have been pasted in place of its variable's name.
                let is_name =
                    name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
                let is_hex = name.len() >= 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
                let name = if is_name && !is_hex && name.len() != 32 { name } else { "that it names" };
                value.map(Some).with_context(|| format!("{key}_env: the environment variable {name} is not set"))
            }
            _ => Ok(value.clone().filter(|value| !value.expose().is_empty())),
        }
    }
}

impl From<String> for Secret {
    /// A secret that was pasted, or read from a file, often ends in a line break.
    fn from(value: String) -> Self {
        Self(value.trim().to_owned())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(HIDDEN)
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(HIDDEN)
    }
}
