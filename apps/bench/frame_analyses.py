"""The analyses of whole_analyses.py in the methods of Faro's DataFrame, with the joins in the order of the SQL."""

from collections.abc import Callable
from datetime import date, timedelta

import faro.functions as F
from faro import DataFrame, Window
from faro.functions import col

Read = Callable[[str], DataFrame]
PAID = F.sum(col("price") * (1 - col("discount"))).alias("paid")
ROWS = F.count().alias("n")


def summary(read: Read) -> DataFrame:
    shipped = read("items").filter(col("shipped") <= date(2023, 9, 1))
    totals = shipped.groupBy("state", "carrier").agg(F.sum("quantity"), PAID, F.avg("discount"), ROWS)
    return totals.orderBy("state", "carrier")


def sales(read: Read) -> DataFrame:
    return read("customers").join(read("orders"), "customer").join(read("items"), "order_id")


def open_orders(read: Read) -> DataFrame:
    day = date(2021, 3, 15)
    waiting = sales(read).filter((col("segment") == "school") & (col("placed") < day) & (col("shipped") > day))
    return waiting.groupBy("order_id", "placed").agg(PAID).orderBy(F.desc("paid")).limit(10)


def home_trade(read: Read) -> DataFrame:
    rows = read("items").join(read("orders"), "order_id").join(read("customers"), "customer")
    rows = rows.join(read("suppliers"), "supplier").join(read("countries"), "country")
    rows = rows.filter((col("origin") == col("country")) & (col("region") == "Region 2"))
    rows = rows.filter(col("placed").between(date(2020, 1, 1), date(2020, 12, 31)))
    return rows.groupBy("country_name").agg(PAID).orderBy(F.desc("paid"))


def green_products(read: Read) -> DataFrame:
    rows = read("items").join(read("products"), "product").join(read("suppliers"), "supplier")
    rows = rows.join(read("orders"), "order_id").join(read("countries"), col("origin") == col("country"))
    years = rows.filter(F.contains("title", F.lit("green"))).groupBy("country_name", F.year("placed").alias("y"))
    return years.agg(F.sum(col("price") * col("quantity")).alias("paid")).orderBy("country_name", "y")


def returns(read: Read) -> DataFrame:
    in_autumn = col("placed").between(date(2019, 10, 1), date(2019, 12, 31))
    people = (
        sales(read).filter((col("state") == "returned") & in_autumn).groupBy("customer", "customer_name", "balance")
    )
    return people.agg(F.sum("price").alias("lost")).orderBy(F.desc("lost")).limit(20)


def late_orders(read: Read) -> DataFrame:
    late = read("items").filter(col("promised") < col("shipped"))
    orders = read("orders").filter(col("placed").between(date(2022, 7, 1), date(2022, 9, 30)))
    return orders.join(late, "order_id", "semi").groupBy("priority").agg(ROWS).orderBy("priority")


def small_lots(read: Read) -> DataFrame:
    items = read("items")
    usual = items.groupBy("product").agg(F.avg("quantity").alias("usual"))
    rows = items.join(read("products"), "product").join(usual, "product")
    rows = rows.filter((col("brand") == "Brand 7") & (col("weight") < 3) & (col("quantity") < 0.3 * col("usual")))
    return rows.agg(F.sum("price"))


def large_orders(read: Read) -> DataFrame:
    large = read("items").groupBy("order_id").agg(F.sum("quantity").alias("units")).filter(col("units") > 350)
    orders = read("orders").join(read("customers"), "customer").join(large, "order_id", "semi")
    return orders.select("customer_name", "order_id", "total").orderBy(F.desc("total"), "order_id").limit(100)


def loyalty(read: Read) -> DataFrame:
    usual = read("orders").filter(~col("remark").like("%special%request%"))
    counted = read("customers").join(usual, "customer", "left").groupBy("customer").agg(F.count("order_id").alias("n"))
    return counted.groupBy("n").agg(F.count().alias("people")).orderBy(F.desc("people"), "n")


def sources(read: Read) -> DataFrame:
    rows = read("items").join(read("products"), "product")
    kinds = rows.filter((col("weight") < 10) & col("carrier").isin("air", "drone")).groupBy("brand", "weight")
    return kinds.agg(F.count_distinct("supplier").alias("n")).orderBy(F.desc("n"), "brand", "weight")


def best_sellers(read: Read) -> DataFrame:
    sold = read("items").groupBy("product").agg(F.sum("quantity").alias("units")).join(read("products"), "product")
    place = F.rank().over(Window.partitionBy("brand").orderBy(F.desc("units")))
    return sold.select("brand", "product", "units", place.alias("place")).filter(col("place") <= 3)


def sessions(read: Read) -> DataFrame:
    visits = read("visits").withColumn("previous", F.lag("seen").over(Window.partitionBy("visitor").orderBy("seen")))
    starts = F.when(col("seen") <= col("previous") + timedelta(minutes=30), 0).otherwise(1)
    return visits.groupBy("visitor").agg(F.sum(starts).alias("sessions")).groupBy("sessions").agg(ROWS)


def daily_visitors(read: Read) -> DataFrame:
    days = read("visits").filter(col("status") < 400).groupBy(col("seen").cast("date").alias("d"))
    return days.agg(F.count_distinct("visitor"), ROWS, F.median("millis")).orderBy("d")


def sites(read: Read) -> DataFrame:
    by_site = read("visits").groupBy(F.regexp_extract("url", "//([^/]+)/", 1).alias("site"))
    return by_site.agg(ROWS, F.avg(F.length("url")).alias("letters")).orderBy(F.desc("n"), "site").limit(25)


def pages(read: Read) -> DataFrame:
    chosen = read("visits").filter(col("url").like("%/lens%") | (col("status") == 404))
    return chosen.groupBy("url").agg(ROWS).orderBy(F.desc("n"), "url").limit(25)


def warm_spells(read: Read) -> DataFrame:
    last_day = Window.partitionBy("station").orderBy("taken").rowsBetween(-23, 0)
    smoothed = read("readings").withColumn("m", F.avg("celsius").over(last_day))
    return smoothed.filter(col("celsius") > col("m") + 6.0001).groupBy("station").agg(ROWS)


def anomalies(read: Read) -> DataFrame:
    readings = read("readings").withColumn("m", F.month("taken"))
    normals = readings.groupBy("station", "m").agg(F.avg("celsius").alias("mean"), F.stddev("celsius").alias("spread"))
    rows = readings.join(normals, ["station", "m"]).join(read("stations"), "station")
    odd = rows.filter(F.abs(col("celsius") - col("mean")) > 2 * col("spread"))
    return odd.groupBy((col("height") > 1500).alias("alpine")).agg(ROWS)


ANALYSES = {
    analysis.__name__.replace("_", " "): analysis
    for analysis in (summary, open_orders, home_trade, green_products, returns, late_orders, small_lots, large_orders)
    + (loyalty, sources, best_sellers, sessions, daily_visitors, sites, pages, warm_spells, anomalies)
}
