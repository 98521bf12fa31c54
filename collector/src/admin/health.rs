//! `/metrics` and `/readyz`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use prometheus::TextEncoder;
use prometheus::proto::Metric;

use crate::alerts::Alerts;
use crate::metrics::Metrics;
use crate::model::Apps;
use crate::pipeline::Readiness;
use crate::spool::Spool;

pub(super) async fn metrics(State((metrics, alerts, apps)): State<(Arc<Metrics>, Alerts, Apps)>) -> Response {
    let destinations = alerts.confined_to(&apps).destinations();
    let is_shown = |series: &Metric| {
        series.get_label().iter().all(|label| match label.name() {
            "app" => apps.contains(label.value()),
            "destination" => destinations.iter().any(|(name, _)| name == label.value()),
            _ => true,
        })
    };
    let page = alerts.metrics().and_then(|verdicts| {
        let mut families = metrics.families();
        families.extend(verdicts);
        families.retain_mut(|family| {
            family.mut_metric().retain(is_shown);
            !family.get_metric().is_empty()
        });
        TextEncoder::new().encode_to_string(&families)
    });
    match page {
        Ok(page) => ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page).into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

/// It needs no token, so the cause goes to the log and not into the reply.
pub(super) async fn ready(State((readiness, spool)): State<(Readiness, Spool)>) -> (StatusCode, &'static str) {
    match *readiness.borrow() {
        _ if spool.is_full() => {
            (StatusCode::SERVICE_UNAVAILABLE, "The spool or its disk is full. Spans are refused.\n")
        }
        Ok(()) => (StatusCode::OK, "ready\n"),
        Err(_) => (
            StatusCode::SERVICE_UNAVAILABLE,
            "ClickHouse is not ready; the log names the cause. Spans wait in the spool.\n",
        ),
    }
}
