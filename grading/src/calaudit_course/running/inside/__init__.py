"""What runs inside the sandbox. It is copied there alone, so it imports nothing from above.

It must work with the wheel of any course, so it relies on calaudit for one call: `lab.archive`.
"""
