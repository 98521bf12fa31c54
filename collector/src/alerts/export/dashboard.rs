//! Expands the short descriptions in dashboards/ into Grafana's JSON.
//!
//! In a description's SQL, `$where` stands for the time range and all the variables, `$chosen` for the variables
//! alone, and `$target` for the configured target of a row's tool. In a link, `{column}`
//! stands for that column of the clicked row.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::File;
use crate::config::AlertSettings;

const DESCRIPTIONS: [(&str, &str); 5] = [
    ("fleet", include_str!("dashboards/fleet.yaml")),
    ("tool", include_str!("dashboards/tool.yaml")),
    ("calls", include_str!("dashboards/calls.yaml")),
    ("releases", include_str!("dashboards/releases.yaml")),
    ("collector", include_str!("dashboards/collector.yaml")),
];

/// Each is a dashboard variable and a column of `calls`. A variable offers the values left by those before it.
const FILTERS: [&str; 7] = ["app", "environment", "tool", "release", "device", "client", "language"];

/// The value of a variable that is set to "All". It also works as a regular expression in PromQL.
const ALL: &str = ".*";
const GRID_WIDTH: u32 = 24;

#[derive(Clone, Copy, Serialize)]
pub(super) struct DataSource {
    r#type: &'static str,
    pub(super) uid: &'static str,
}

pub(super) const PROMETHEUS: DataSource = DataSource { r#type: "prometheus", uid: "toolwatch-prometheus" };
const CLICKHOUSE: DataSource = DataSource { r#type: "grafana-clickhouse-datasource", uid: "toolwatch-clickhouse" };

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Dashboard {
    title: String,
    description: String,
    /// Whether it has the variables in [`FILTERS`].
    filtered: bool,
    /// Free-text variables, by name, with their labels.
    #[serde(default)]
    inputs: BTreeMap<String, String>,
    panels: Vec<Panel>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Panel {
    title: String,
    #[serde(default)]
    description: String,
    /// A key of dashboards/styles.yaml.
    style: String,
    size: [u32; 2],
    unit: Option<String>,
    /// Where the value turns red, and where a chart draws a line.
    limit: Option<f64>,
    sql: Option<String>,
    /// Queries by their legend.
    #[serde(default)]
    promql: BTreeMap<String, String>,
    /// What a click on a row offers, by title.
    #[serde(default)]
    links: BTreeMap<String, String>,
}

/// What all panels of one kind share.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Style {
    r#type: String,
    /// The ClickHouse plugin's query type and its number for the result's format.
    query: (String, u8),
    options: Value,
    defaults: Value,
}

pub(super) fn all(settings: &AlertSettings) -> Result<Vec<File>> {
    let styles: BTreeMap<String, Style> = serde_norway::from_str(include_str!("dashboards/styles.yaml"))?;
    let file = |(name, description): (&str, &str)| {
        let dashboard =
            expand(name, &serde_norway::from_str(&description.replace("$target", &target(settings)))?, &styles)?;
        Ok(File::new(&format!("dashboards/{name}.json"), &format!("{dashboard:#}\n")))
    };
    DESCRIPTIONS.into_iter().map(file).collect()
}

fn expand(name: &str, dashboard: &Dashboard, styles: &BTreeMap<String, Style>) -> Result<Value> {
    let (mut x, mut y, mut bottom) = (0, 0, 0);
    let mut panels = Vec::new();
    for (panel, id) in dashboard.panels.iter().zip(1..) {
        let [w, h] = panel.size;
        if x + w > GRID_WIDTH {
            (x, y) = (0, bottom);
        }
        let style = styles.get(&panel.style).with_context(|| format!("{}: no such style", panel.style))?;
        panels.push(expand_panel(panel, style, id, &json!({ "x": x, "y": y, "w": w, "h": h })));
        (x, bottom) = (x + w, bottom.max(y + h));
    }
    let filters = (0..FILTERS.len()).filter(|_| dashboard.filtered).map(filter_variable);
    let inputs = dashboard.inputs.iter().map(|(name, label)| {
        json!({ "type": "textbox", "name": name, "label": label, "query": "", "current": { "text": "", "value": "" } })
    });
    Ok(json!({
        "uid": format!("toolwatch-{name}"),
        "title": format!("Toolwatch: {}", dashboard.title),
        "description": dashboard.description,
        "tags": ["toolwatch"],
        "schemaVersion": 41,
        "graphTooltip": 1,
        "refresh": "1m",
        "time": { "from": "now-6h", "to": "now" },
        "annotations": { "list": [] },
        "links": [link("Toolwatch", None)],
        "templating": { "list": filters.chain(inputs).collect::<Vec<_>>() },
        "panels": panels,
    }))
}

fn expand_panel(panel: &Panel, style: &Style, id: u32, position: &Value) -> Value {
    let mut defaults = style.defaults.clone();
    if let Some(unit) = &panel.unit {
        defaults["unit"] = json!(unit);
    }
    let mut steps = vec![json!({ "value": null, "color": if panel.limit.is_some() { "green" } else { "text" } })];
    steps.extend(panel.limit.map(|limit| json!({ "value": limit, "color": "red" })));
    defaults["thresholds"] = json!({ "mode": "absolute", "steps": steps });

    defaults["links"] = panel.links.iter().map(|(title, to)| link(title, Some(link_url(to)))).collect();

    let (query_type, format) = &style.query;
    let sql = panel.sql.iter().map(|sql| {
        let sql = sql.replace("$where", &filter(&FILTERS)).replace("$chosen", &format!("true{}", chosen(&FILTERS)));
        json!({ "refId": "A", "datasource": CLICKHOUSE, "editorType": "sql", "queryType": query_type, "format": format, "rawSql": sql })
    });
    let instant = query_type == "table";
    let promql = panel.promql.iter().zip('A'..).map(|((legend, expr), id)| {
        json!({ "refId": id, "datasource": PROMETHEUS, "editorMode": "code", "expr": expr, "legendFormat": legend, "instant": instant, "range": !instant })
    });
    json!({
        "id": id,
        "type": style.r#type,
        "title": panel.title,
        "description": panel.description,
        "gridPos": position,
        "datasource": if panel.sql.is_some() { CLICKHOUSE } else { PROMETHEUS },
        "maxDataPoints": 120,
        "targets": sql.chain(promql).collect::<Vec<_>>(),
        "options": style.options,
        "fieldConfig": { "defaults": defaults, "overrides": [] },
    })
}

/// A link to `url`, or with none, to each of Toolwatch's dashboards.
fn link(title: &str, url: Option<String>) -> Value {
    let to_all = url.is_none();
    json!({
        "title": title,
        "type": if to_all { "dashboards" } else { "link" },
        "url": url.unwrap_or_default(),
        "tags": ["toolwatch"],
        "icon": "dashboard",
        "tooltip": "",
        "asDropdown": false,
        "targetBlank": false,
        "includeVars": to_all,
        "keepTime": to_all,
    })
}

/// A link to a dashboard that keeps the time range, and every filter that the link does not set itself.
fn link_url(link: &str) -> String {
    let mut url = format!("/d/toolwatch-{}", link.replace('{', "${__data.fields.").replace('}', ":percentencode}"));
    for name in FILTERS.iter().filter(|name| !link.contains(&format!("var-{name}="))) {
        url += &format!("&${{{name}:queryparam}}");
    }
    url + "&${__url_time_range}"
}

/// SQL for the target of a row's app, environment and tool.
fn target(settings: &AlertSettings) -> String {
    let cases = settings.targets().map(|(scope, target)| {
        let is = |(column, name): (&str, Option<&str>)| {
            Some(format!("{column} = decodeURLComponent('{}')", utf8_percent_encode(name?, NON_ALPHANUMERIC)))
        };
        let tests = Vec::from_iter(FILTERS.into_iter().zip(scope.names()).filter_map(is));
        if tests.is_empty() { format!("{target:?}") } else { format!("{}, {target:?}", tests.join(" AND ")) }
    });
    match &Vec::from_iter(cases)[..] {
        [only] => only.clone(),
        cases => format!("multiIf({})", cases.join(", ")),
    }
}

fn filter(columns: &[&str]) -> String {
    format!("$__timeFilter(time){}", chosen(columns))
}

/// Values come from devices. Grafana's SQL quoting leaves backslashes alone, so they travel percent-encoded.
fn chosen(columns: &[&str]) -> String {
    let mut condition = String::new();
    for column in columns {
        let value = format!("decodeURLComponent('${{{column}:percentencode}}')");
        condition += &format!("\n  AND ({value} = '{ALL}' OR {column} = {value})");
    }
    condition
}

fn filter_variable(index: usize) -> Value {
    let (name, earlier) = (FILTERS[index], filter(&FILTERS[..index]));
    json!({
        "type": "query",
        "name": name,
        "label": name[..1].to_uppercase() + &name[1..],
        "datasource": CLICKHOUSE,
        "query": format!("SELECT DISTINCT toString({name}) AS value FROM calls WHERE {earlier}\n  AND value != '' ORDER BY value LIMIT 1000"),
        "refresh": 2,
        "multi": false,
        "includeAll": true,
        "allValue": ALL,
        "current": { "text": "All", "value": "$__all" },
    })
}
