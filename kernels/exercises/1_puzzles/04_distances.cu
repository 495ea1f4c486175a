/*
# A table of distances

*After week 2.*

Some homes and some shops stand along one road. `home` holds the
positions of the `homes` homes, and `shop` those of the `shops` shops.
Fill the row-major table `distance`, which has a row for each home and a
column for each shop.

$$\text{distance}_{r,c} = |\text{home}_r - \text{shop}_c|$$

```
         shop  1  4  9
home 2         1  2  7
home 7         6  3  2
```

Each input value serves a whole row or a whole column. This is called
**broadcasting**.

Blocks are 32 threads wide and 8 high. There is a thread for each entry
of the table, and some to spare, with `x` running over the shops.
`fabsf` gives the absolute value of a float.

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

Let each thread fill one entry. The three arrays have three different
shapes, so each needs a different index.

## Hint 2

`home` is indexed by the row alone, and `shop` by the column alone. A
row of the table has `shops` entries.
*/

//> let homes = simulated ? 20 : 2000
//> let shops = simulated ? 70 : 3000
//> cases homes = 9
//> cases shops = 1, 31
//> let across = ceil_div(shops, 32)
//> let down = ceil_div(homes, 8)
//> buffer float home[homes] = uniform(0, 100)
//> buffer float shop[shops] = i == 5 ? home[0] : uniform(0, 100)
//> buffer float distance[homes][shops]
//> launch table<<<dim3(across, down), dim3(32, 8)>>>( \
//>     home, shop, distance, homes, shops)
//> expect distance = fabsf(home[row] - shop[col])
//> require global_store_requests <= 24 * across * down

__global__ void table(const float* home, const float* shop,
                      float* distance, int homes, int shops) {
  // Your code here.
}
