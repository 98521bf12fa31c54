use std::sync::LazyLock;

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;

pub fn client() -> &'static Client {
    static CLIENT: LazyLock<Client> = LazyLock::new(|| {
        #[allow(deprecated)]
        let provider = rustls::crypto::ring::default_provider();
        _ = provider.install_default();
        Client::builder()
            .no_proxy()
            .pool_max_idle_per_host(0)
            .timeout(std::time::Duration::from_secs(90))
            .build()
            .unwrap()
    });
    &CLIENT
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

impl Reply {
    pub fn to(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self { status: response.status().as_u16(), headers: response.headers().clone(), body: response.text().unwrap() }
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.body).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
