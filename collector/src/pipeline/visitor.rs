//! Who a span came from: the user, their language and their browser or agent app.

use super::scrub::{MAX_NAME, cut};
use crate::model::{Attributes, Client, Device, Span, Text, attribute};

/// OpenTelemetry's two names, and AgentCat's.
const USER_KEYS: [&str; 3] = ["user.id", "enduser.id", "mcp.actor_id"];

/// What a resource says of the visitor. Each of its spans may say otherwise.
#[derive(Clone)]
pub(super) struct Visitor<'a> {
    pub(super) user: Text<'a>,
    pub(super) language: Text<'a>,
    pub(super) client: Option<Client>,
}

impl<'a> Visitor<'a> {
    /// Reads a resource, and takes the user out of it: `erase` must find every copy in one column.
    pub(super) fn of(resource: &mut Attributes<'a>, user_agent: &str, device: Device) -> Self {
        let user_agent = attribute(resource, "user_agent.original").unwrap_or(user_agent);
        let client = match device {
            Device::Glasses => Some(Client::MetaAi),
            _ => Client::detect(user_agent, attribute(resource, "browser.brands").unwrap_or_default()),
        };
        Self { client, language: language(resource).unwrap_or_default(), user: take_user(resource).unwrap_or_default() }
    }

    /// The visitor of one span, whose user moves out of its attributes.
    pub(super) fn at(&self, span: &mut Span<'a>) -> Self {
        Self {
            user: take_user(&mut span.attributes).unwrap_or_else(|| self.user.clone()),
            language: language(&span.attributes).unwrap_or_else(|| self.language.clone()),
            client: self.client,
        }
    }
}

fn take_user<'a>(attributes: &mut Attributes<'a>) -> Option<Text<'a>> {
    let ids = attributes.extract_if(.., |(key, _)| USER_KEYS.contains(&&**key));
    let (_, mut user) = ids.filter(|(_, id)| !id.is_empty()).max_by_key(|(key, _)| key == "user.id")?;
    cut(&mut user, MAX_NAME);
    Some(user)
}

fn language(attributes: &Attributes) -> Option<Text<'static>> {
    attribute(attributes, "browser.language").and_then(crate::model::language_tag).map(Text::from)
}
