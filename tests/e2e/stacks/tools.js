import { taxFor } from "./tax.js";

class Cart {
  constructor(country) {
    this.country = country;
  }

  get total() {
    return 20 * (1 + taxFor(this.country));
  }
}

export const quote = {
  name: "quote",
  description: "Prices the cart.",
  execute({ country }) {
    return { total: new Cart(country).total };
  },
};
