mod models;
mod recipes;
