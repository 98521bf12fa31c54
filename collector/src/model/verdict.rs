//! Closed sets of values. Each discriminant is stored, in the spool and in ClickHouse: never renumber.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumCount, EnumIter, EnumString, IntoStaticStr};

macro_rules! vocabulary {
    ($(#[$doc:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(Display, EnumCount, EnumIter, EnumString, IntoStaticStr, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($variants)* }

        impl $name {
            /// The name used in spans, labels and the API.
            pub fn as_str(self) -> &'static str {
                self.into()
            }
        }
    };
}

vocabulary! {
    /// How a call ended.
    Outcome {
        /// Nothing went wrong.
        Ok = 0,
        /// The tool was called after it was withdrawn, or outside its scope.
        Stale = 1,
        /// It had not settled at the deadline.
        DeadlineMissed = 2,
        /// The host gave up on it early.
        Cancelled = 3,
        /// The page closed or froze while it ran.
        Abandoned = 4,
        /// It failed on input that broke its schema.
        InvalidInput = 5,
        /// It threw or rejected.
        Thrown = 6,
        /// It returned an error that the app expects.
        Handled = 7,
        /// It returned an error.
        ReturnedError = 8,
    }
}

impl Outcome {
    /// Whether the outcome spends the error budget, on a device that does or does not enforce the deadline.
    pub fn spends_budget(self, enforces_deadline: bool) -> bool {
        match self {
            Self::Thrown | Self::ReturnedError => true,
            Self::DeadlineMissed => enforces_deadline,
            _ => false,
        }
    }
}

vocabulary! {
    /// Whether a call's input met the tool's schema.
    Validation {
        /// No schema, or no certain verdict.
        Unchecked = 0,
        /// It did.
        Passed = 1,
        /// It did once parameters that came as JSON strings were parsed.
        Coerced = 2,
        /// It did not.
        Failed = 3,
    }
}

vocabulary! {
    /// The class of device that a span came from.
    Device {
        /// Meta Ray-Ban Display.
        Glasses = 0,
        /// A phone's or tablet's browser.
        Mobile = 1,
        /// A desktop browser.
        Desktop = 2,
        /// A backend, such as an MCP server.
        Server = 3,
        /// Anything else.
        Other = 4,
    }
}

impl Device {
    /// The class that a `User-Agent` points to. What is no browser is a server.
    pub fn from_user_agent(agent: &str) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| agent.contains(part));
        if !agent.starts_with("Mozilla/") {
            Self::Server
        } else if has(&["Greatwhite"]) && has(&["; wv)"]) {
            Self::Glasses
        } else if has(&["Mobi", "Android", "iPhone", "iPad"]) {
            Self::Mobile
        } else if has(&["Windows", "Macintosh", "X11", "CrOS"]) {
            Self::Desktop
        } else {
            Self::Other
        }
    }
}

vocabulary! {
    /// What a span that is not a call reports.
    RecordKind {
        /// Something that Toolwatch only stores, such as a backend span.
        Other = 0,
        /// A page load, and whether it had a host.
        Page = 1,
        /// A tool's registration.
        Register = 2,
        /// A tool's withdrawal.
        Unregister = 3,
        /// The end of a call that had missed its deadline.
        LateResult = 4,
        /// Records that the SDK had to drop.
        Drops = 5,
    }
}

vocabulary! {
    /// What has become of an error group.
    ErrorStatus {
        /// Nobody has dealt with it.
        Open = 0,
        /// Someone says that it is fixed.
        Resolved = 1,
        /// Someone says that it does not matter. It trips no alert.
        Ignored = 2,
        /// It was resolved, and has come back.
        Regressed = 3,
    }
}
