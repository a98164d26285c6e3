"""The services that the product is measured against, each written as its libraries advise."""
