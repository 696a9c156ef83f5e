"""Thin rclpy shells around the supervisor, and the table that starts them."""
