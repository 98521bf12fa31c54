//! `[[tokens]]`: who may do what on the admin listener.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::secret::Secret;
use super::typed::refuse_placeholder;
use crate::model::{Apps, Grant, Right};

/// The name under which `admin_token` is recorded.
const ADMIN: &str = "admin";
const MIN_LENGTH: usize = 16;

/// One entry of `[[tokens]]`, as it is written.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TokenSettings {
    name: String,
    token: Option<Secret>,
    token_env: Option<String>,
    can: Vec<Right>,
    apps: Option<Vec<String>>,
}

/// A secret, and what it allows.
#[derive(Debug)]
pub struct Token {
    /// What a caller must send.
    pub secret: Secret,
    /// What they may then do.
    pub grant: Grant,
}

impl TokenSettings {
    fn resolve(&self, variable: &impl Fn(&str) -> Option<String>) -> Result<Token> {
        let secret = Secret::from_either("token", &self.token, &self.token_env, variable)?;
        let secret = secret.context("set `token` or `token_env`")?;
        let text = secret.expose();
        refuse_placeholder("its variable", text)?;
        ensure!(text.len() >= MIN_LENGTH, "it is too easy to guess; use at least {MIN_LENGTH} random characters");
        ensure!(
            text.bytes().all(|byte| byte.is_ascii_graphic()),
            "it holds a space or a character outside ASCII, which a header cannot carry; make one with `openssl rand -hex 24`"
        );
        let apps = self.apps.as_deref().map_or(Apps::All, |names| Apps::Only(names.into()));
        Ok(Token { secret, grant: Grant { token: Some(self.name.clone()), rights: Some(self.can.clone()), apps } })
    }
}

/// Refuses names, rights and apps that cannot work. Secrets are left alone, as commands that serve nothing run without them.
pub(super) fn validate(entries: &[TokenSettings], apps: &[&str]) -> Result<()> {
    for (index, entry) in entries.iter().enumerate() {
        let (key, name) = (format!("tokens[{index}]"), &entry.name);
        ensure!(!name.trim().is_empty(), "{key}.name is empty");
        ensure!(entries[..index].iter().all(|other| other.name != *name), "{key}.name: {name:?} is used twice");
        ensure!(!entry.can.is_empty(), "{key}.can is empty; list any of read, respond, upload and metrics");
        let Some(names) = &entry.apps else { continue };
        ensure!(!names.is_empty(), "{key}.apps is empty; name its apps, or leave the key out for all of them");
        for app in names {
            ensure!(
                !app.is_empty() && app != "*" && app.trim() == app,
                "{key}.apps: {app:?} is not an app's name; leave the key out for all apps"
            );
            ensure!(
                apps.is_empty() || apps.contains(&app.as_str()),
                "{key}.apps: {app:?} is not under [apps]; the apps are {}",
                apps.join(", ")
            );
        }
    }
    Ok(())
}

/// Every token, with `variable` to read the environment.
pub(super) fn resolve(
    entries: &[TokenSettings],
    admin_token: Option<&Secret>,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    if let Some(secret) = admin_token {
        ensure!(
            secret.expose().len() >= MIN_LENGTH,
            "admin_token is too easy to guess; use at least {MIN_LENGTH} random characters"
        );
        tokens.push(Token { secret: secret.clone(), grant: Grant { token: Some(ADMIN.into()), ..Grant::default() } });
    }
    for entry in entries {
        let name = &entry.name;
        let token = entry.resolve(&variable).with_context(|| format!("the token {name:?}"))?;
        for Token { secret, grant } in &tokens {
            let other = grant.token.as_deref().unwrap_or_default();
            ensure!(
                other != name,
                "the token {name:?} has the name under which admin_token is recorded; choose another"
            );
            ensure!(
                secret.expose() != token.secret.expose(),
                "the tokens {other:?} and {name:?} have the same secret; give each its own"
            );
        }
        tokens.push(token);
    }
    Ok(tokens)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(entries: &str) -> Result<Vec<Token>> {
        let entries: Vec<TokenSettings> =
            format!("all = {entries}").parse::<toml::Table>()?["all"].clone().try_into()?;
        validate(&entries, &["shop"])?;
        let variable = |name: &str| match name {
            "SET" => Some("s3cret-of-good-length\r\n".to_owned()),
            "UNEXPANDED" => Some("${A_s3cret_FROM_ELSEWHERE}".to_owned()),
            _ => None,
        };
        resolve(&entries, Some(&"s3cret-of-the-admin".to_owned().into()), variable)
    }

    #[test]
    fn a_token_comes_from_the_environment_with_its_rights_and_apps() {
        let tokens = load("[{ name = 'ci', token_env = 'SET', can = ['upload'], apps = ['shop'] }]").unwrap();
        let [admin, ci] = &tokens[..] else { panic!("{tokens:?}") };
        assert_eq!(ci.secret.expose(), "s3cret-of-good-length");
        assert_eq!([Some(Right::Upload), Some(Right::Read), None].map(|it| ci.grant.allows(it)), [true, false, false]);
        assert_eq!(["shop", "bank", ""].map(|app| ci.grant.apps.contains(app)), [true, false, false]);
        assert!(admin.grant.allows(None) && admin.grant.apps.contains("bank"));
    }

    #[test]
    fn a_token_that_cannot_work_is_refused_with_the_cause_and_no_secret() {
        for (entry, cause) in [
            ("name = 'a', can = ['read']", "set `token` or `token_env`"),
            ("name = 'a', can = ['read'], token = ''", "set `token` or `token_env`"),
            ("name = 'a', can = ['read'], token = 's3cret'", "too easy to guess"),
            ("name = 'a', can = ['read'], token = 'Bearer s3cret-of-good-length'", "holds a space"),
            ("name = 'a', can = ['read'], token = 's3cret-of-the-admin'", "same secret"),
            ("name = 'a', can = ['read'], token_env = 'UNSET'", "UNSET is not set"),
            ("name = 'a', can = ['read'], token_env = 'UNEXPANDED'", "placeholder"),
            ("name = 'a', can = ['read'], token_env = 's3cret-of-good-length'", "that it names is not set"),
            ("name = 'a', can = ['read'], token = 's3cret', token_env = 'SET'", "not both"),
            ("name = 'admin', can = ['read'], token_env = 'SET'", "choose another"),
            ("name = ' ', can = ['read']", "name is empty"),
            ("name = 'a', can = ['read'] }, { name = 'a', can = ['read']", "used twice"),
            ("name = 'a'", "missing field `can`"),
            ("name = 'a', can = []", "can is empty"),
            ("name = 'a', can = ['write']", "`respond`"),
            ("name = 'a', can = ['read'], app = 'shop'", "`apps`"),
            ("name = 'a', can = ['read'], apps = []", "apps is empty"),
            ("name = 'a', can = ['read'], apps = ['*']", "leave the key out"),
            ("name = 'a', can = ['read'], apps = ['shpo']", "not under [apps]"),
        ] {
            let error = format!("{:#}", load(&format!("[{{ {entry} }}]")).unwrap_err());
            assert!(error.contains(cause) && !error.contains("s3cret"), "{entry}: {error}");
        }
    }
}
