name: sales
