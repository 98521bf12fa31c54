const rates = { DE: { percent: 19 } };

export function taxFor(country) {
  // Throws for a country that has no rate.
  return rates[country].percent / 100;
}
