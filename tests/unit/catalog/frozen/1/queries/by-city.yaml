question: How many orders are there by city?
also_asked: [Orders by city]
sql: SELECT city, status, count(*) AS n FROM shop.orders GROUP BY 1, 2
chart: {chartType: bar, title: Orders, x: city, y: n, series: status, stacked: true}
