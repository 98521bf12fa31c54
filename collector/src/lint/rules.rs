//! The rules that need nothing but descriptors.

use std::collections::HashMap;

use super::meta::{DESCRIPTION_CHARS, NAME_CHARS, PARAMETER_DESCRIPTION_CHARS, RESERVED_NAMES, cut};
use super::{Descriptor, Finding, Parameter, Rule, constraints, prose, schema};

const BROWSER_NAME_CHARS: usize = 128;
/// Meta asks for few tools and names no number. This one is ours.
const MAX_TOOLS: usize = 15;

type Faults = Vec<(Rule, String)>;

/// Judges tools that are offered together.
pub fn descriptors(tools: &[Descriptor]) -> Vec<Finding> {
    let mut by_short_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, tool) in tools.iter().enumerate() {
        by_short_name.entry(cut(&tool.name, NAME_CHARS)).or_default().push(index);
    }

    let mut by_description: HashMap<String, &str> = HashMap::new();
    let mut findings = Vec::new();
    for (index, tool) in tools.iter().enumerate() {
        let namesakes = &by_short_name[cut(&tool.name, NAME_CHARS)];
        let rival = namesakes.iter().find(|other| **other != index).map(|other| &tools[*other]);
        let mut faults = Faults::new();
        name(&tool.name, rival, &mut faults);
        description(tool, &mut faults);
        let first =
            *by_description.entry(tool.description.trim().trim_end_matches('.').to_lowercase()).or_insert(&tool.name);
        if first != tool.name && !tool.description.trim().is_empty() {
            let message = format!(
                "\"{first}\" has the same description, so only the names tell the assistant which one \
                 the wearer means. Say in each what sets it apart."
            );
            faults.push((Rule::DuplicateDescription, message));
        }
        faults.extend(schema::faults(&tool.input_schema));
        parameters(tool, &mut faults);
        for each in tool.parameters() {
            parameter(tool, &each, &mut faults);
        }
        non_scalars(tool, &mut faults);
        findings.extend(faults.into_iter().map(|(rule, text)| Finding::new(&tool.name, rule, text)));
    }
    if tools.len() > MAX_TOOLS {
        let message = format!(
            "{} tools are on offer. With more than about {MAX_TOOLS} to choose from, the wearer \
             more often gets the wrong one. Register each tool only while its screen is showing.",
            tools.len()
        );
        findings.push(Finding::new("", Rule::TooManyTools, message));
    }
    findings
}

fn name(name: &str, rival: Option<&Descriptor>, faults: &mut Faults) {
    let length = name.chars().count();
    let stray = name.chars().find(|c| !c.is_ascii_alphanumeric() && !"_-.".contains(*c));
    let flaw = match stray {
        Some(c) => Some(format!("holds {c:?}")),
        None if length == 0 => Some("is missing or empty".to_owned()),
        None if length > BROWSER_NAME_CHARS => Some(format!("has {length} characters")),
        None => None,
    };
    if let Some(flaw) = flaw {
        let message = format!(
            "The name {flaw}, so the browser refuses the tool and the wearer cannot use it. \
             Use 1 to {NAME_CHARS} ASCII letters, digits, \"_\", \"-\" or \".\"."
        );
        faults.push((Rule::InvalidName, message));
    }
    if RESERVED_NAMES.contains(&name) {
        let message = format!(
            "The glasses keep the name \"{name}\" for a tool of their own and drop this one \
             without an error, so the wearer never reaches it. Rename it."
        );
        faults.push((Rule::ReservedName, message));
    }
    if let Some(rival) = rival.filter(|_| length > 0) {
        let message = if rival.name == name {
            "Another tool has the same name, so the wearer can reach only one of them. Rename one.".to_owned()
        } else {
            format!(
                "The first {NAME_CHARS} characters are also those of \"{}\". The glasses drop one \
                 of the two without an error, so the wearer cannot reach it. Make the names differ \
                 earlier.",
                rival.name
            )
        };
        faults.push((Rule::NameCollision, message));
    }
    if length > NAME_CHARS {
        let message = format!(
            "The name has {length} characters and Meta AI shortens it past {NAME_CHARS}, so the \
             wearer's request is matched against part of it. Choose a shorter name."
        );
        faults.push((Rule::NameShortened, message));
    }
}

fn description(tool: &Descriptor, faults: &mut Faults) {
    let text = &tool.description;
    if text.trim().is_empty() {
        let message = "The tool has no description, so browsers refuse it, and no assistant could tell \
             when the wearer wants it. Say what it does and when to use it.";
        faults.push((Rule::DescriptionMissing, message.to_owned()));
    }
    if let Some(message) = truncation("The description", text, DESCRIPTION_CHARS) {
        faults.push((Rule::DescriptionTruncated, message));
    }
    // A tool with no parameters has nowhere to receive an example.
    if tool.parameters().next().is_some()
        && let Some(value) = prose::example(cut(text, DESCRIPTION_CHARS), false)
    {
        faults.push((Rule::ExampleInDescription, example("The description", value)));
    }
}

fn parameters(tool: &Descriptor, faults: &mut Faults) {
    let schema = &tool.input_schema;
    let is_described = |each: &Parameter| {
        [each.description(), each.resolved["description"].as_str().unwrap_or_default()]
            .iter()
            .any(|text| !text.trim().is_empty())
    };
    // For a list of choices, `constraint_dropped` already asks for the words that matter.
    let has_choices = |each: &Parameter| each.choices().is_some() || each.resolved["items"]["enum"].is_array();
    let needs_words = |each: &Parameter| !is_described(each) && !has_choices(each) && !speaks_for_itself(each);
    let undescribed: Vec<_> = tool.parameters().filter(needs_words).map(|each| format!("\"{}\"", each.name)).collect();
    if !undescribed.is_empty() {
        let message = format!(
            "There is no description of {}, so the assistant has only a name to fill in the wearer's \
             request by. Say what the value means, and what form it takes.",
            undescribed.join(", ")
        );
        faults.push((Rule::ParameterUndescribed, message));
    }
    let indirect = constraints::INDIRECTIONS.iter().find(|key| schema.get(key).is_some());
    for name in tool.required().filter(|name| schema["properties"].get(name).is_none() && indirect.is_none()) {
        let message = format!(
            "\"{name}\" is required but is not among the properties, so Meta AI cannot supply it \
             and the wearer's request arrives incomplete. Declare it, or take it out of `required`."
        );
        faults.push((Rule::RequiredUnknown, message));
    }
    let meant_optional = |parameter: &Parameter| {
        parameter.schema.get("default").is_some()
            || prose::states_any(
                parameter.description(),
                &["optional", "optionally", "default", "defaults", "omit", "omitted", "filter"],
            )
            || prose::states_any(&prose::words_of(parameter.name), &constraints::PAGING)
    };
    // To list or to change with any of several parameters is a design, not an oversight.
    let purpose = format!("{} {}", prose::words_of(&tool.name), tool.description.split(' ').next().unwrap_or_default());
    let takes_any = prose::states_any(&purpose, &["filter", "filters", "list", "update", "edit", "fill"]);
    if tool.required().next().is_none() && !takes_any && !tool.parameters().all(|each| meant_optional(&each)) {
        let message = "No parameter is required, so Meta AI may leave out any of them instead of \
             asking the wearer. List those that the tool needs in `required`, or call each one \
             \"optional\" in its description.";
        faults.push((Rule::RequiredMissing, message.to_owned()));
    }
    if let Some(keyword) = indirect {
        let message = format!(
            "Meta AI never sees what is under the schema's top-level {keyword}, so the wearer's \
             request may arrive in a shape that the tool refuses. Declare every parameter directly \
             in `properties`."
        );
        faults.push((Rule::ConstraintDropped, message));
    }
}

/// A name such as `firstName`, `zip_code` or `maxPrice` says all that there is to say of its value.
fn speaks_for_itself(parameter: &Parameter) -> bool {
    const TEXTS: [&str; 10] =
        ["name", "email", "address", "phone", "title", "term", "text", "message", "notes", "comment"];
    // These have a unit that the name does not give.
    const MEASURES: [&str; 8] = ["distance", "radius", "duration", "time", "weight", "size", "rate", "temperature"];
    let name = prose::words_of(parameter.name).to_lowercase();
    match (parameter.resolved["type"].as_str(), &Vec::from_iter(name.split(' '))[..]) {
        (Some("string"), [.., "zip" | "postal", "code"]) => true,
        (Some("string"), [_, .., last]) => TEXTS.contains(last),
        (Some("number" | "integer"), ["min" | "max", .., last]) => !MEASURES.contains(last),
        (Some("number" | "integer"), ["quantity"]) => true,
        _ => false,
    }
}

fn parameter(tool: &Descriptor, parameter: &Parameter, faults: &mut Faults) {
    let name = parameter.name;
    let subject = format!("The description of \"{name}\"");
    let text = parameter.description();
    if let Some(message) = truncation(&subject, text, PARAMETER_DESCRIPTION_CHARS) {
        faults.push((Rule::ParameterDescriptionTruncated, message));
    }

    let kept = cut(text, PARAMETER_DESCRIPTION_CHARS);
    let told = format!("{kept}\n{}", cut(&tool.description, DESCRIPTION_CHARS));
    let lost = constraints::untold(parameter, &told);
    if !lost.is_empty() {
        let message = format!(
            "Meta AI never sees this about \"{name}\": {}. It has to guess, and a wrong guess fails \
             the wearer's request. State it in the parameter's description, and enforce it in \
             `execute`.",
            lost.join("; ")
        );
        faults.push((Rule::ConstraintDropped, message));
    }
    // Naming one of a parameter's choices is what `constraint_dropped` asks for.
    let is_choice = |value: &str| parameter.choices().into_iter().flatten().any(|c| c == value);
    if let Some(value) = prose::example(kept, true).filter(|value| !is_choice(value)) {
        faults.push((Rule::ExampleInDescription, example(&subject, value)));
    }
}

fn non_scalars(tool: &Descriptor, faults: &mut Faults) {
    let said = |each: Parameter| Some(format!("\"{}\" is an {}", each.name, each.non_scalar_type()?));
    let all: Vec<_> = tool.parameters().filter_map(said).collect();
    if !all.is_empty() {
        let message = format!(
            "{}. Meta AI sees nothing of such a value's inner shape and sends it as a JSON string, which \
             may reach `execute` unparsed and fail the wearer's request. Use scalar parameters, or \
             describe the shape in words and accept both forms.",
            all.join(", ")
        );
        faults.push((Rule::NonScalarParameter, message));
    }
}

fn truncation(subject: &str, text: &str, limit: usize) -> Option<String> {
    let lost = &text[cut(text, limit).len()..];
    (!lost.is_empty()).then(|| {
        format!(
            "{subject} has {} characters and Meta AI reads {limit}, so it serves the wearer without \
             the part from \"{}\" on. Shorten it, and put what matters first.",
            text.chars().count(),
            cut(lost, 30)
        )
    })
}

fn example(subject: &str, value: &str) -> String {
    format!(
        "{subject} offers the example \"{value}\". Meta AI may send it as a real argument, and the \
         wearer gets an answer about something they never said. Describe the format instead."
    )
}
