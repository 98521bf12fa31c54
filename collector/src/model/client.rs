//! The browser or agent app that a span came from.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

use super::Device;

/// A browser or agent app. Its name is what is stored, so the list can grow.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumIter, EnumString, IntoStaticStr, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[allow(missing_docs, reason = "each variant is a product's name")]
pub enum Client {
    Chatgpt,
    Claude,
    MetaAi,
    Brave,
    Edge,
    Opera,
    Samsung,
    Firefox,
    Chrome,
    Safari,
    /// A browser that is not on this list.
    Other,
}

/// What marks each client in a user agent or a list of brands. Most browsers also claim to be
/// Chrome and Safari, so the first match decides.
const MARKS: [(Client, &[&str]); 10] = [
    (Client::Chatgpt, &["ChatGPT", "Codex/", "Atlas/"]),
    (Client::Claude, &["Claude/"]),
    (Client::Brave, &["Brave"]),
    (Client::Edge, &["Edg/", "EdgA/", "EdgiOS/", "Microsoft Edge"]),
    (Client::Opera, &["OPR/", "OPT/", "Opera"]),
    (Client::Samsung, &["SamsungBrowser/"]),
    (Client::Other, &["Electron/", "; wv)", "YaBrowser/", "Vivaldi", "DuckDuckGo/"]),
    (Client::Firefox, &["Firefox/", "FxiOS/"]),
    (Client::Chrome, &["Chrome/", "CriOS/", "Google Chrome"]),
    (Client::Safari, &["Safari/"]),
];

impl Client {
    /// The client that a `User-Agent` and the page's `browser.brands` point to; none for what is no browser.
    /// Brave sends Chrome's user agent, and names itself only in its brands.
    pub fn detect(user_agent: &str, brands: &str) -> Option<Self> {
        let marked = |marks: &[&str]| marks.iter().any(|mark| user_agent.contains(mark) || brands.contains(mark));
        match Device::from_user_agent(user_agent) {
            Device::Glasses => Some(Self::MetaAi),
            Device::Server if brands.is_empty() => None,
            _ => Some(MARKS.iter().find(|(_, marks)| marked(marks)).map_or(Self::Other, |(client, _)| *client)),
        }
    }

    /// The name used in storage and the API.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[cfg(test)]
mod tests {
    use super::Client::{self, *};

    #[test]
    fn clients_that_share_an_engine_are_told_apart() {
        let blink = |tail| format!("Mozilla/5.0 (Macintosh) AppleWebKit/537.36 (KHTML, like Gecko) {tail}");
        for (agent, brands, expected) in [
            (blink("Chrome/156.0.0.0 Safari/537.36"), "", Some(Chrome)),
            (blink("HeadlessChrome/156.0.0.0 Safari/537.36"), r#"["Chromium 156"]"#, Some(Chrome)),
            (blink("Chrome/156.0.0.0 Safari/537.36"), r#"["Brave 156","Chromium 156"]"#, Some(Brave)),
            (blink("Chrome/156.0.0.0 Safari/537.36 Edg/156.0.0.0"), "", Some(Edge)),
            (blink("Codex/26.513.3 Chrome/148.0.7778.97 Electron/42.0.1 Safari/537.36"), "", Some(Chatgpt)),
            (blink("Slack/4.41 Chrome/148.0.7778.97 Electron/42.0.1 Safari/537.36"), "", Some(Other)),
            (blink("Version/26.0 Safari/605.1.15"), "", Some(Safari)),
            (blink("CriOS/156.0 Mobile/15E148 Safari/604.1"), "", Some(Chrome)),
            ("Mozilla/5.0 (X11; Linux x86_64; rv:146.0) Gecko/20100101 Firefox/146.0".into(), "", Some(Firefox)),
            ("Mozilla/5.0 (Linux; Android 14; Greatwhite; wv) Chrome/146.0 Safari/537.36".into(), "", Some(MetaAi)),
            ("OTel-OTLP-Exporter-Python/1.39.0".into(), "", None),
        ] {
            assert_eq!(Client::detect(&agent, brands), expected, "{agent}");
        }
    }
}
