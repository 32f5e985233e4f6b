#!/bin/bash
echo "1..0 # SKIP the unit tests need Check: apt-get install check"
