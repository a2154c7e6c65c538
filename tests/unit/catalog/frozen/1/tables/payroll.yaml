name: payroll
hidden: true
